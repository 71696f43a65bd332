#include "inspect/gather/stray_copy.h"

#include "inspect/gather/python_layout.h"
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

bool record_if_present(Dependency& dependency, const fs::path& folder) {
  std::error_code ignored;
  const fs::path path = folder / dependency.name;
  if (!fs::is_regular_file(path, ignored)) return false;
  record_copy(dependency, display_path(path), path);
  return true;
}

}  // namespace

StrayCopies::StrayCopies(const Inventory& inventory) {
  for (const Binary& copy : inventory.binaries) {
    if (!copy.given || !copy.is_linked()) continue;
    given_.emplace(std::pair(copy.package, copy.name()), &copy);
    given_.emplace(std::pair(copy.package, copy.module().soname), &copy);
  }
}

const std::vector<std::string>& StrayCopies::pip_folders_around(const fs::path& folder) {
  const auto [known, is_new] = pip_folders_.try_emplace(folder);
  std::vector<std::string>& folders = known->second;
  if (!is_new || !folder.has_relative_path()) return folders;
  folders = nvidia_folders(folder);
  if (std::error_code ignored; fs::exists(folder / "torch/lib", ignored))
    folders.push_back(folder / "torch/lib");
  const std::vector<std::string>& above = pip_folders_around(folder.parent_path());
  folders.insert(folders.end(), above.begin(), above.end());
  return folders;
}

void StrayCopies::find(Dependency& dependency) {
  const Binary& user = *dependency.needed_by;
  // A package that bundles a library should not depend on this machine having it too.
  const bool left_package = user.package && dependency.found && !dependency.found->package;
  if ((dependency.found != nullptr && !left_package) || !dependency.obstacle.empty() ||
      dependency.unreadable)
    return;
  if (user.package == nullptr) {
    for (const std::string& folder :
         pip_folders_around(fs::path(user.location).lexically_normal().parent_path())) {
      dependency.elsewhere_is_pip = record_if_present(dependency, folder);
      if (dependency.elsewhere_is_pip) return;
    }
  }
  const auto [first, last] = given_.equal_range({user.package, dependency.name});
  for (auto each = first; each != last; ++each) {
    const Binary& copy = *each->second;
    if (copy.module().machine == user.module().machine)
      return record_copy(dependency, copy.path, copy.location);
  }
  if (user.package == nullptr) record_if_present(dependency, fs::path(user.location).parent_path());
}

}  // namespace cuda_doctor::binaries
