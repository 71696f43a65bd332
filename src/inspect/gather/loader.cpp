#include "inspect/gather/loader.h"

#include <sys/stat.h>
#include <sys/utsname.h>

#include <algorithm>
#include <set>

#include "binary/loader_cache.h"
#include "cuda/known_libraries.h"
#include "exec/interrupt.h"
#include "inspect/gather/module_scan.h"
#include "inspect/gather/stray_copy.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

struct LoadedFile {
  const Binary* binary;
  fs::path origin;
  std::vector<std::string> inherited_rpath;  // of the files that led to it
};

std::vector<std::string> expand_search_path(const std::vector<std::string>& entries,
                                            const LoadedFile& file) {
  const std::string& machine = file.binary->modules.front().machine;
  const auto substitute = [](const std::string& text, std::string_view name, const auto& value) {
    return replace_all(replace_all(text, fmt::format("${{{}}}", name), value),
                       fmt::format("${}", name), value);
  };
  std::vector<std::string> folders;
  for (const std::string& entry : entries) {
    // What $LIB means depends on the distribution.
    for (const std::string& lib :
         {fmt::format("lib/{}-linux-gnu", machine), std::string("lib64")}) {
      const std::string folder =
          substitute(substitute(substitute(entry, "LIB", lib), "PLATFORM", machine), "ORIGIN",
                     file.origin.string());
      if (folders.empty() || folders.back() != folder) folders.push_back(folder);
    }
  }
  return folders;
}

class Loader {
 public:
  explicit Loader(Inventory& inventory) : inventory_(inventory) {
    for (const Binary& binary : inventory.binaries) {
      if (!binary.is_linked()) continue;
      if (binary.package != nullptr) packaged_.emplace(binary.location, &binary);
      if (binary.package == nullptr) on_disk_[file_id(binary.location)] = &binary;
    }
    try {
      cache_ = read_loader_cache(read_file("/etc/ld.so.cache"));
    } catch (const Error&) {
      // The loader too goes on to its default folders.
    }
  }

  // Breadth first, and each name once, as the loader goes.
  Load load(const Binary& root) {
    Load result{&root};
    std::deque<LoadedFile> queue = {{&root, root_origin(root)}};
    std::map<std::string, const Binary*> by_name = {{root.modules.front().soname, &root}};
    std::set<const Binary*> queued = {&root};
    for (; !queue.empty(); queue.pop_front()) {
      throw_if_interrupted();
      const LoadedFile& file = queue.front();
      const Module& module = file.binary->modules.front();
      std::vector<std::string> rpath;
      if (!module.runpath) rpath = expand_search_path(module.rpath, file);
      rpath.insert(rpath.end(), file.inherited_rpath.begin(), file.inherited_rpath.end());
      const auto own = module.runpath ? expand_search_path(*module.runpath, file) : rpath;
      for (const std::string& name : module.needed) {
        Dependency dependency{file.binary, name, by_name[name], own};
        if (dependency.found == nullptr) {
          const fs::path path = search(dependency, file);
          by_name[name] = dependency.found;
          if (dependency.found && queued.insert(dependency.found).second) {
            by_name.try_emplace(dependency.found->modules.front().soname, dependency.found);
            queue.push_back({dependency.found, path.parent_path(), rpath});
          }
        }
        result.dependencies.push_back(std::move(dependency));
      }
    }
    return result;
  }

 private:
  // A program's $ORIGIN is where the file really is, a library's where it was found.
  static fs::path root_origin(const Binary& root) {
    std::error_code failure;
    const fs::path real = fs::canonical(root.location, failure);
    const bool program = root.modules.front().kind == ModuleKind::executable;
    return (program && !failure ? real : fs::path(root.location)).parent_path();
  }

  std::vector<fs::path> candidates(const Dependency& dependency, const LoadedFile& file) const {
    const std::string& name = dependency.name;
    if (contains(name, "/")) return {expand_search_path({name}, file).front()};
    const Module& module = file.binary->modules.front();
    std::vector<std::string> folders = dependency.searched;
    folders.insert(module.runpath ? folders.begin() : folders.end(), library_path_.begin(),
                   library_path_.end());
    std::vector<fs::path> paths;
    paths.reserve(folders.size());
    for (const std::string& folder : folders) paths.push_back(fs::path(folder) / name);
    if (const auto cached = cache_.find(name); cached != cache_.end()) {
      paths.insert(paths.end(), cached->second.begin(), cached->second.end());
    }
    for (const std::string& lib : {fmt::format("lib/{}-linux-gnu", module.machine),
                                   std::string("lib64"), std::string("lib")}) {
      for (const char* prefix : {"/", "/usr"}) paths.push_back(fs::path(prefix) / lib / name);
    }
    return paths;
  }

  fs::path search(Dependency& dependency, const LoadedFile& file) {
    for (const fs::path& path : candidates(dependency, file)) {
      const Binary* found = packaged_at(path, file.binary->package);
      if (found == nullptr) found = on_disk_at(path);
      if (found && found->modules.front().machine == file.binary->modules.front().machine) {
        dependency.found = found;
        return found->package != nullptr ? path.lexically_normal() : fs::absolute(path);
      }
    }
    return {};
  }

  // Wheels given together install side by side, but one's own copy comes first.
  const Binary* packaged_at(const fs::path& path, const Package* own) const {
    const Binary* found = nullptr;
    const auto [first, last] = packaged_.equal_range(path.lexically_normal());
    for (auto each = first; each != last; ++each) {
      if (found == nullptr || each->second->package == own) found = each->second;
    }
    return found;
  }

  const Binary* on_disk_at(const fs::path& path) {
    const FileId id = file_id(path);
    if (id == FileId()) return nullptr;
    const auto [known, is_new] = on_disk_.try_emplace(id, nullptr);
    if (!is_new) return known->second;
    const std::string shown = display_path(path);
    try {
      const ByteSource source = ByteSource::open(path);
      if (identify_file(source.read_up_to(0, kIdentifyingBytes)).kind != FileKind::elf) {
        return nullptr;
      }
      Binary library{.path = shown, .file = shown, .location = fs::absolute(path), .given = false};
      library.nvidia = is_nvidia_library(path.filename());
      library.modules.push_back(scan_linkage(source));
      known->second = &inventory_.binaries.emplace_back(std::move(library));
    } catch (const Error& error) {
      inventory_.unreadable.push_back({shown, error.what()});
    }
    return known->second;
  }

  Inventory& inventory_;
  std::multimap<std::string, const Binary*> packaged_;
  std::map<FileId, const Binary*> on_disk_;
  std::map<std::string, std::vector<std::string>> cache_;
  std::vector<std::string> library_path_ =
      split(replace_all(environment_variable("LD_LIBRARY_PATH"), ";", ":"), ':');
};

// A library that another given file loads is judged there, where it inherits search paths and
// finds what is loaded already. Of libraries that load each other, one stays.
void keep_outermost(std::vector<Load>& loads) {
  std::ranges::stable_sort(loads, std::greater(), [](const Load& load) {
    const bool program = load.root->modules.front().kind == ModuleKind::executable;
    return std::pair(program, load.dependencies.size());
  });
  std::set<const Binary*> reached;
  std::vector<Load> kept;
  for (Load& load : loads) {
    if (reached.contains(load.root)) continue;
    for (const Dependency& dependency : load.dependencies) reached.insert(dependency.found);
    kept.push_back(std::move(load));
  }
  loads = std::move(kept);
}

}  // namespace

FileId file_id(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? FileId(status.st_dev, status.st_ino) : FileId();
}

void resolve_dependencies(Inventory& inventory) {
  utsname system{};
  uname(&system);
  inventory.host_machine = system.machine;
  Loader loader(inventory);
  for (std::size_t index = 0, given = inventory.binaries.size(); index < given; ++index) {
    const Binary& binary = inventory.binaries[index];
    if (binary.is_linked()) inventory.loads.push_back(loader.load(binary));
  }
  keep_outermost(inventory.loads);
  for (Load& load : inventory.loads) {
    for (Dependency& dependency : load.dependencies) find_stray_copy(inventory, dependency);
  }
}

}  // namespace cuda_doctor::binaries
