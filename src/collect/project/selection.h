#pragma once

#include <string>
#include <vector>

#include "toolchain/compile_database.h"

namespace cuda_doctor {

struct ProjectRequest {
  std::string build_folder;        // empty: only `files`
  std::vector<std::string> files;  // with a build folder, the only ones to check
  std::vector<std::string> flags;  // added to each nvcc command
  // Each of these replaces the commands' own, and each combination is checked.
  std::vector<std::string> nvccs;
  std::vector<std::string> host_compilers;
  std::vector<std::string> archs;
  std::string shard;  // "I/N"
};

struct Selection {
  std::vector<DatabaseEntry> entries;  // ordered by file
  int shard_index = 0;                 // from 1; 0 without --shard
  int shard_count = 0;
  std::string project_digest;  // the same for all shards of one project
  bool project_has_cuda = false;
};

// Throws Error for a request that is wrong.
Selection select_entries(const ProjectRequest& request);

}  // namespace cuda_doctor
