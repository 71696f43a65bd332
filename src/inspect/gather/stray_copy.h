#pragma once

#include <map>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// Looks for a copy of a library that was meant to be found and was not: among the given files,
// beside the file that needs it, and in the pip packages around that file.
class StrayCopies {
 public:
  explicit StrayCopies(const Inventory& inventory);

  void find(Dependency& dependency);

  // torch/lib and nvidia/*/lib of `folder` and of each above it.
  const std::vector<std::string>& pip_folders_around(const fs::path& folder);

 private:
  std::multimap<std::pair<const Package*, std::string>, const Binary*> given_;
  std::map<fs::path, std::vector<std::string>> pip_folders_;
};

}  // namespace cuda_doctor::binaries
