#include "inspect/gather/file_shelf.h"

#include "inspect/gather/folder_walk.h"
#include "inspect/gather/module_scan.h"

namespace cuda_doctor::binaries {

FileShelf::FileShelf(Inventory& inventory, Depth depth) : inventory_(inventory), depth_(depth) {
  for (Binary& binary : inventory.binaries) {
    if (!binary.is_linked() || binary.module().windows) continue;
    if (binary.package != nullptr) packaged_.emplace(binary.location, &binary);
    if (binary.package == nullptr) on_disk_[binary.id] = {&binary};
  }
  for (const Package& package : inventory.packages)
    links_.insert(package.links.begin(), package.links.end());
}

Binary* FileShelf::in_package(const std::string& path, const Package* own) const {
  constexpr int kMostLinks = 8;
  if (packaged_.empty()) return nullptr;
  std::string location = fs::path(path).lexically_normal();
  for (int count = 0; count < kMostLinks; ++count) {
    if (const auto link = links_.find(location); link != links_.end()) location = link->second;
  }
  Binary* found = nullptr;
  const auto [first, last] = packaged_.equal_range(location);
  for (auto each = first; each != last; ++each) {
    if (found == nullptr || each->second->package == own) found = each->second;
  }
  return found;
}

Shelved FileShelf::on_disk(const std::string& path) {
  const FileId id = file_id(path);
  if (id == FileId()) return {};
  const auto [known, is_new] = on_disk_.try_emplace(id);
  if (is_new) known->second = read(path);
  return known->second;
}

Shelved FileShelf::read(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return {nullptr, "a folder"};
  try {
    const ByteSource source = ByteSource::open(path);
    const std::string start = source.read_up_to(0, kIdentifyingBytes);
    const FileIdentity identity = identify_file(start);
    // It passes over an ELF file for another machine, and stops at anything else.
    if (identity.kind != FileKind::elf) {
      if (start.starts_with(ELFMAG)) return {};
      return {nullptr, identity.description.empty() ? "no shared library" : identity.description};
    }
    Binary library = binary_on_disk(path, source);
    library.given = false;
    library.nvidia = is_nvidia_file(library);
    library.modules.push_back(scan_elf(source, library, depth_));
    if (!library.is_linked()) return {nullptr, "an object file"};
    return {&inventory_.binaries.emplace_back(std::move(library))};
  } catch (const Error& error) {
    inventory_.unreadable.push_back({display_path(path), error.what()});
    return {nullptr, "", true};
  }
}

}  // namespace cuda_doctor::binaries
