#pragma once

#include "project/shard_paths.h"
#include "project/shard_split.h"
#include "report/report.h"

namespace cuda_doctor {

// A shard without its facts: what the whole project was when it was made, for the merge to compare.
Shard shard_origin(const ShardSplit& split, PortablePaths& paths,
                   const std::vector<std::string>& files_read);

}  // namespace cuda_doctor
