#pragma once

#include <map>
#include <string>
#include <vector>

#include "project/shard_paths.h"

namespace cuda_doctor {

// The content hash of every source of the project and of every header that they may include, by
// path. No compiler is asked, since a shard must also know the headers that only other shards
// compile: each `#include` counts, whatever its condition. `also_read` are those of its own.
std::map<std::string, std::string> hash_sources(const std::vector<DatabaseEntry>& entries,
                                                const PortablePaths& paths,
                                                const std::vector<std::string>& also_read);

}  // namespace cuda_doctor
