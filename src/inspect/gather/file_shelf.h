#pragma once

#include <map>
#include <string>

#include "inspect/gather/device_code.h"
#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// What the loader meets at a path.
struct Shelved {
  Binary* binary = nullptr;
  std::string obstacle;     // what else lies there, at which it gives up: "empty"
  bool unreadable = false;  // it may well take the file, which is listed as not checked
};

// The files that the loader can open: packages as if they were unpacked, and this machine's, each
// of which is read once and added to the inventory.
class FileShelf {
 public:
  FileShelf(Inventory& inventory, Depth depth);

  // Wheels given together install side by side, but the copy in `own` comes first.
  Binary* in_package(const std::string& path, const Package* own) const;
  Shelved on_disk(const std::string& path);

 private:
  Shelved read(const std::string& path);

  Inventory& inventory_;
  Depth depth_;
  std::multimap<std::string, Binary*> packaged_;
  std::multimap<std::string, std::string> links_;
  std::map<FileId, Shelved> on_disk_;
};

}  // namespace cuda_doctor::binaries
