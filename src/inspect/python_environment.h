#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cuda/architectures.h"
#include "cuda/library_table.h"
#include "util/files.h"

namespace cuda_doctor::binaries {

// The same for every name of one file; zeros if there is no such file.
using FileId = std::pair<std::uint64_t, std::uint64_t>;

// A line of Requires-Dist.
struct Requirement {
  std::string name;     // as pip compares names: "nvidia-cublas-cu12"
  std::string version;  // the lowest that will do; may be empty
  bool exact = false;
  bool is_extra = false;
};

enum class Installer { pip, uv, conda };

struct PythonEnvironment;

// What pip or conda calls a package.
struct Distribution {
  const PythonEnvironment* environment = nullptr;
  std::string name;
  std::string version;
  Installer installer = Installer::pip;
  std::vector<Requirement> requirements;
  std::set<std::string> lost_libraries;  // by file name: it installed them, and they are gone

  // What it asks of the pip package of a CUDA library, itself or through another package.
  const Requirement* requirement_on(const CudaLibrary& library) const;
  const Requirement* requirement_on(std::string_view package) const;
};

// A distribution's record that it installed a file.
struct Claim {
  const Distribution* by = nullptr;
  std::optional<std::uint64_t> size;
};

struct Torch {
  fs::path folder;
  std::string version;
  std::optional<Release> cuda;
  bool is_without_cuda = false;
  bool prefers_pip = false;  // it loads pip's CUDA libraries by path, unasked
};

struct PythonEnvironment {
  fs::path prefix;
  fs::path interpreter;  // empty if there is none
  std::string version;   // "3.12"
  bool is_conda = false;
  std::vector<fs::path> sites;     // in the order of sys.path
  std::vector<fs::path> projects;  // other folders on sys.path, as of editable installs
  std::size_t early_projects = 0;  // those of PYTHONPATH, which come before the sites
  std::vector<fs::path> editable;  // packages that are found by name, outside sys.path
  std::deque<Distribution> distributions;
  std::multimap<FileId, Claim> claims;
  std::vector<std::string> pip_folders;  // nvidia/*/lib
  std::optional<Torch> torch;

  const Distribution* find(const std::string& name) const;
};

}  // namespace cuda_doctor::binaries
