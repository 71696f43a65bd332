#include "inspect/gather/stray_copy.h"

#include <algorithm>

#include "util/files.h"

namespace cuda_doctor::binaries {
namespace {

void record_copy(Dependency& dependency, const std::string& shown, const fs::path& location) {
  dependency.elsewhere = shown;
  dependency.elsewhere_is_renamed = location.filename() != dependency.name;
  const fs::path origin = fs::path(dependency.needed_by->location).parent_path().lexically_normal();
  const fs::path way = location.parent_path().lexically_normal().lexically_relative(origin);
  dependency.elsewhere_from_origin = way == "." ? "$ORIGIN" : "$ORIGIN/" + way.string();
}

// torch/lib and nvidia/*/lib of each folder above `file`.
std::vector<fs::path> pip_library_folders(const fs::path& file) {
  std::vector<fs::path> folders;
  for (fs::path top = file.lexically_normal().parent_path(); top.has_relative_path();
       top = top.parent_path()) {
    folders.push_back(top / "torch" / "lib");
    std::error_code ignored;
    for (const fs::directory_entry& package : fs::directory_iterator(top / "nvidia", ignored)) {
      folders.push_back(package.path() / "lib");
    }
  }
  std::ranges::sort(folders);
  return folders;
}

bool record_if_present(Dependency& dependency, const fs::path& folder) {
  std::error_code ignored;
  const fs::path path = folder / dependency.name;
  if (!fs::is_regular_file(path, ignored)) return false;
  record_copy(dependency, display_path(path), path);
  return true;
}

}  // namespace

void find_stray_copy(const Inventory& inventory, Dependency& dependency) {
  const Binary& user = *dependency.needed_by;
  // A package that bundles a library should not depend on this machine having it too.
  const bool left_package = user.package && dependency.found && !dependency.found->package;
  if (dependency.found != nullptr && !left_package) return;
  if (user.package == nullptr) {
    for (const fs::path& folder : pip_library_folders(user.location)) {
      dependency.elsewhere_is_pip = record_if_present(dependency, folder);
      if (dependency.elsewhere_is_pip) return;
    }
  }
  for (const Binary& copy : inventory.binaries) {
    if (!copy.given || !copy.is_linked() || copy.package != user.package) continue;
    const Module& module = copy.modules.front();
    const bool same_name =
        module.soname == dependency.name || fs::path(copy.location).filename() == dependency.name;
    if (same_name && module.machine == user.modules.front().machine) {
      return record_copy(dependency, copy.path, copy.location);
    }
  }
  if (user.package == nullptr) record_if_present(dependency, fs::path(user.location).parent_path());
}

}  // namespace cuda_doctor::binaries
