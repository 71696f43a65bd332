#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchain/compile_database.h"

namespace cuda_doctor {

struct ShardSplit {
  int index = 0;  // from 1
  int count = 0;
  std::vector<DatabaseEntry> all_entries;  // in the same order in every checkout
};

// Leaves in `entries` only those of shard "I/N"; for "", all. Throws Error for anything else.
std::optional<ShardSplit> keep_shard(const std::string& shard, std::vector<DatabaseEntry>& entries);

}  // namespace cuda_doctor
