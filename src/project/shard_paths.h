#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "toolchain/compile_database.h"

namespace cuda_doctor {

// Names paths the same way in every checkout of a project, wherever its sources, its build folder
// and its libraries lie: each from the nearest folder that the commands name, and that folder by
// its place among them.
class PortablePaths {
 public:
  // `entries` are all of the project's, in an order that does not depend on its folder.
  explicit PortablePaths(const std::vector<DatabaseEntry>& entries);

  // A hash, so it holds no folder's name.
  std::string key_of(const fs::path& path);

  // An argument with each of the project's paths as its key, and others left out.
  std::string without_paths(std::string_view argument, const fs::path& directory);

  const std::vector<fs::path>& header_folders() const { return header_folders_; }
  // Those that a command names beside its source: `-include FILE`, a host compiler's `@FILE`.
  const std::vector<fs::path>& forced_files() const { return forced_files_; }

 private:
  const fs::path& real(const fs::path& path);
  void add_folder(const fs::path& folder);
  std::optional<std::string> name_in_project(const fs::path& path);

  std::map<std::string, fs::path> real_paths_;
  std::map<std::string, std::size_t> numbers_;
  fs::path first_source_folder_;
  std::vector<fs::path> header_folders_;
  std::vector<fs::path> forced_files_;
};

}  // namespace cuda_doctor
