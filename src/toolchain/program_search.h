#pragma once

#include <optional>
#include <string>
#include <vector>

#include "util/files.h"

namespace cuda_doctor {

struct FoundNvcc {
  fs::path path;
  std::string found_by;
};

// Every nvcc in the usual places, the one that a build would pick first. Starts no program.
std::vector<FoundNvcc> search_for_nvcc();

// The nvcc that a build would pick.
std::optional<fs::path> default_nvcc();

// The nvcc that the user named, as a program or as a toolkit's folder. Throws Error.
fs::path resolve_nvcc(const std::string& name);

// Each installed g++ and clang++ once, g++ first and newer ones first. Starts no program.
std::vector<fs::path> search_for_host_compilers();

// The first of those that is clang, or else `clang` from PATH; empty if none is installed.
std::string find_clang();

}  // namespace cuda_doctor
