#pragma once

#include <map>
#include <string>
#include <vector>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// As `uname -m` prints it.
std::string this_machine();

// The places where glibc's loader looks on this machine. Folders are text, as they are for it.
class SearchPath {
 public:
  SearchPath();

  // With $ORIGIN, $LIB and $PLATFORM replaced.
  std::string expand(const std::string& entry, const std::string& origin) const;

  // The files that it tries for `name` in one folder: first those built for this processor.
  std::vector<std::string> in_folder(const std::string& folder, const std::string& name);

  // Those of ld.so.cache and of the default folders.
  std::vector<std::string> on_system(const std::string& name, bool with_default_folders);

  std::vector<std::string> library_path;  // LD_LIBRARY_PATH, not expanded
  std::vector<std::string> preloads;      // LD_PRELOAD and /etc/ld.so.preload

 private:
  std::string machine_;
  std::string lib_;
  std::vector<std::string> default_folders_;
  std::map<std::string, std::vector<std::string>> cache_;
  std::map<std::string, bool> has_tuned_folders_;
};

}  // namespace cuda_doctor::binaries
