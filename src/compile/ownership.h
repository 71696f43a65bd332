#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "binary/type_graph.h"
#include "util/files.h"

namespace cuda_doctor {

// Gives one file one name, however a compiler spelled it, and tells the project's files from the
// toolchain's. How a folder is put on the search path, or where it lies, says nothing about that.
class SourcePaths {
 public:
  explicit SourcePaths(fs::path directory) : directory_(std::move(directory)) {}

  // `by_command`: the build's flags name it, and the compiler would not search it by itself.
  void add_search_folder(const fs::path& folder, bool by_command);

  const std::string& real(const std::string& spelled);
  bool is_own(const std::string& spelled);
  // Gives real() of one of the project's files, and nothing for another's.
  std::function<std::optional<std::string>(const std::string&)> own_file_finder();
  // Sets `in_own_file` of each class.
  void mark_own(TypeGraph& graph);

 private:
  fs::path directory_;
  std::map<std::string, std::string> real_;
  std::map<std::string, bool> folder_is_own_;  // the innermost one around a file decides
};

}  // namespace cuda_doctor
