#pragma once

#include <vector>

#include "model/project.h"
#include "model/report.h"

namespace cuda_doctor {

// What `report` needs of a shard's files to judge the project as a whole.
Json shard_facts(const Project& project);

// Adds to `merged` what only shows between the files of different shards, and counts afresh.
void judge_shards_together(const std::vector<Report>& shards, Report& merged);

}  // namespace cuda_doctor
