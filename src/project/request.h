#pragma once

#include <string>
#include <vector>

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

}  // namespace cuda_doctor
