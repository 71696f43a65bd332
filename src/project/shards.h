#pragma once

#include <vector>

#include "project/project.h"

namespace cuda_doctor {

// What `report` needs of a shard's files to judge the project as a whole. Saved reports hold it, so
// a field may be added but not renamed.
struct ShardFacts {
  struct Unit : ProjectUnit {
    std::vector<std::size_t> records;  // its host's classes, as indexes
  };

  std::vector<Unit> units;
  std::vector<HostRecord> records;  // the files of a project share most of their classes
};

void to_json(Json& json, const ShardFacts& facts);

ShardFacts shard_facts(const Project& project);

}  // namespace cuda_doctor
