#pragma once

#include <optional>
#include <string>
#include <vector>

#include "toolchain/database_entry.h"

namespace cuda_doctor {

// What `build` saw compiled, in the place of a database.
struct WatchedBuild {
  Words command;
  std::vector<DatabaseEntry> entries;
  bool is_whole = false;  // nothing of the build is missing from them
};

struct ProjectRequest {
  std::string build_folder;        // empty: only `files`
  std::vector<std::string> files;  // with a build folder, the only ones to check
  std::vector<std::string> flags;  // added to each nvcc command
  // Each of these replaces the commands' own, and each combination is checked.
  std::vector<std::string> nvccs;
  std::vector<std::string> host_compilers;
  std::vector<std::string> archs;
  std::string shard;  // "I/N"
  std::optional<WatchedBuild> watched;
};

}  // namespace cuda_doctor
