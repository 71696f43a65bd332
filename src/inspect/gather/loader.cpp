#include "inspect/gather/loader.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "cuda/known_libraries.h"
#include "exec/interrupt.h"
#include "inspect/gather/folder_walk.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// A program's $ORIGIN is where the file really is, a library's where it was found.
std::string root_path(const Binary& root) {
  std::error_code failure;
  const fs::path real = root.is_program() ? fs::canonical(root.location, failure) : fs::path();
  return real.empty() ? root.location : real.string();
}

// libcudnn is a shell that opens its parts by name.
std::vector<std::string> cudnn_parts(const Binary& library, const std::string& origin) {
  std::error_code failure;
  const std::string name = fs::canonical(library.location, failure).filename();
  if (!name.starts_with("libcudnn.so")) return {};
  std::vector<std::string> parts;
  for (const char* part : {"libcudnn_graph", "libcudnn_ops", "libcudnn_ops_infer"}) {
    std::string file = part + name.substr(name.find('.'));
    if (file_id(fs::path(origin) / file) != FileId()) parts.push_back(std::move(file));
  }
  return parts;
}

bool has_other_major(const Process& host, const CudaLibraryName& wanted) {
  return wanted.library != nullptr && std::ranges::any_of(host.names, [&](const auto& entry) {
           return entry.second->cuda.library == wanted.library &&
                  entry.second->cuda.major != wanted.major;
         });
}

}  // namespace

Loader::Loader(Inventory& inventory, Depth depth)
    : inventory_(inventory), shelf_(inventory, depth), strays_(inventory) {}

const Process& Loader::start(HostProcess kind, const std::vector<std::string>& libraries) {
  Process* process = &inventory_.processes.emplace_back();
  process->kind = kind;
  std::vector<std::string> names = search_path_.preloads;
  names.insert(names.end(), libraries.begin(), libraries.end());
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::string& name = names[index];
    const bool preloaded = index < search_path_.preloads.size();
    Dependency found{.name = name};
    if (contains(name, "/")) {
      try_path(name, Route::preload, found);
    } else if (!preloaded || !try_folders(search_path_.library_path, Route::preload, found)) {
      for (const std::string& path : search_path_.on_system(name, true)) {
        if (try_path(path, Route::system, found)) break;
      }
    }
    if (found.found == nullptr) continue;
    process = &after(load(*found.found, *process), true);
    process->names[found.found->module().soname] = &inventory_.dependencies.emplace_back(found);
  }
  return *process;
}

Loader::Visit& Loader::visit(const Binary& binary, const std::string& path,
                             const Folders* inherited, const Process& host, const LoadingAid* aid) {
  const std::string origin = path.substr(0, path.rfind('/'));
  const auto [known, is_new] = visits_.try_emplace({&binary, origin, inherited, aid, &host});
  Visit& made = known->second;
  if (!is_new) return made;
  const Module& module = binary.module();
  made = {.binary = &binary, .origin = origin, .names = module.needed};
  Folders rpath;
  const auto add = [&](Folders& folders, std::string folder) {
    if (std::ranges::count(folders, folder) == 0) folders.push_back(std::move(folder));
  };
  for (const std::string& entry : module.runpath ? *module.runpath : module.rpath) {
    add(module.runpath ? made.runpath : rpath, search_path_.expand(entry, origin));
  }
  for (const std::string& folder : inherited ? *inherited : host.rpath) add(rpath, folder);
  made.rpath = &*rpaths_.insert(std::move(rpath)).first;
  if (inherited == nullptr)
    made.names.insert(made.names.end(), aid->opens.begin(), aid->opens.end());
  if (binary.nvidia) {
    for (std::string& part : cudnn_parts(binary, origin)) made.names.push_back(std::move(part));
  }
  made.searches.resize(made.names.size());
  return made;
}

Load Loader::load(const Binary& root, const Process& host, const LoadingAid& aid) {
  const LoadingAid* const shared_aid = &*aids_.insert(aid).first;
  Load result{&root, &host, {&root}};
  const Dependency itself{.found = &root, .found_at = root_path(root)};
  // Null for a file that the host has loaded.
  std::vector<Visit*> visits = {
      result.loads(&root) ? &visit(root, itself.found_at, nullptr, host, shared_aid) : nullptr};
  if (visits.front() != nullptr) result.rpath = *visits.front()->rpath;
  std::unordered_map<std::string_view, const Dependency*> names = {{root.module().soname, &itself}};
  std::unordered_set<const Binary*> reached = {&root};
  const auto follow = [&](const Dependency* dependency, const Folders* rpath) {
    result.dependencies.push_back(dependency);
    const Binary* found = dependency->found;
    if (found == nullptr) return;
    names.try_emplace(dependency->name, dependency);
    if (!reached.insert(found).second) return;
    names.try_emplace(found->module().soname, dependency);
    result.files.push_back(found);
    visits.push_back(result.loads(found)
                         ? &visit(*found, dependency->found_at, rpath, host, shared_aid)
                         : nullptr);
  };
  const auto loaded_as = [&](const std::string& name) -> const Dependency* {
    const auto old = host.names.find(name);
    if (old != host.names.end() && old->second->found != nullptr) return old->second;
    const auto fresh = names.find(name);
    return fresh != names.end() ? fresh->second : nullptr;
  };
  for (std::size_t next = 0; next < visits.size(); ++next) {
    throw_if_interrupted();
    Visit* const file = visits[next];
    if (file == nullptr) {
      for (const Dependency* dependency : host.loaded.at(result.files[next]))
        follow(dependency, nullptr);
      continue;
    }
    for (std::size_t index = 0; index < file->names.size(); ++index) {
      const Dependency* earlier = loaded_as(file->names[index]);
      const Dependency*& own = file->searches[index];
      if (earlier == nullptr && own == nullptr) own = search(*file, index, host, aid);
      follow(earlier != nullptr ? reuse(*file, index, *earlier) : own, file->rpath);
    }
  }
  return result;
}

Process& Loader::after(const Load& load, bool global) {
  Process& process = inventory_.processes.emplace_back(*load.host);
  if (load.root->is_program()) {
    process.program = load.root;
    process.rpath = load.rpath;
  }
  const auto name = [&](const std::string& text, const Dependency* dependency) {
    const Dependency*& known = process.names[text];
    if (known == nullptr || known->found == nullptr) known = dependency;
  };
  name(load.root->module().soname, &inventory_.dependencies.emplace_back(Dependency{
                                       .found = load.root, .found_at = load.root->location}));
  for (const Dependency* dependency : load.dependencies) {
    name(dependency->name, dependency);
    if (dependency->found != nullptr) name(dependency->found->module().soname, dependency);
    if (load.loads(dependency->needed_by))
      process.loaded[dependency->needed_by].push_back(dependency);
  }
  const std::set<const Binary*> before(process.global.begin(), process.global.end());
  for (const Binary* file : load.files) {
    process.loaded.try_emplace(file);
    if (global && !before.contains(file)) process.global.push_back(file);
  }
  return process;
}

// True if the search ends here, whether well or not.
bool Loader::try_path(const std::string& path, Route route, Dependency& dependency) {
  const Binary* user = dependency.needed_by;
  const Package* package = user != nullptr ? user->package : nullptr;
  Shelved met{shelf_.in_package(path, package)};
  // conda installs what its packages need, but for the C library.
  const bool from_conda =
      package && package->kind == PackageKind::conda && !is_glibc_library(dependency.name);
  if (met.binary == nullptr && !from_conda) met = shelf_.on_disk(path);
  const std::string& machine = user != nullptr ? user->module().machine : inventory_.host_machine;
  if (met.binary != nullptr && met.binary->module().machine != machine) return false;
  if (met.binary != nullptr && met.binary->is_program()) met = {nullptr, "a program"};
  if (!met.obstacle.empty())
    dependency.obstacle = fmt::format("{}, which is {}", display_path(path), met.obstacle);
  dependency.unreadable = met.unreadable;
  if (met.binary == nullptr) return met.unreadable || !met.obstacle.empty();
  dependency.found = met.binary;
  dependency.found_at = met.binary->package ? fs::path(path).lexically_normal() : normal_path(path);
  dependency.route = route;
  return true;
}

bool Loader::try_folders(const Folders& folders, Route route, Dependency& dependency) {
  return std::ranges::any_of(folders, [&](const std::string& folder) {
    return std::ranges::any_of(
        search_path_.in_folder(folder, dependency.name),
        [&](const std::string& path) { return try_path(path, route, dependency); });
  });
}

const Dependency* Loader::search(const Visit& visit, std::size_t index, const Process& host,
                                 const LoadingAid& aid) {
  const Binary& user = *visit.binary;
  const Module& module = user.module();
  const std::string& name = visit.names[index];
  Dependency& result = inventory_.dependencies.emplace_back();
  result = {&user, name, cuda_library_named(name), index >= module.needed.size()};
  const bool is_nvidias = is_nvidia_library(name);
  const auto on_library_path = [&] {
    const std::string origin =
        host.program ? fs::path(root_path(*host.program)).parent_path().string() : visit.origin;
    Folders folders;
    for (const std::string& entry : search_path_.library_path)
      folders.push_back(search_path_.expand(entry, origin));
    return try_folders(folders, Route::library_path, result);
  };
  const auto on_system = [&] {
    return std::ranges::any_of(
        search_path_.on_system(name, !module.no_default_folders),
        [&](const std::string& path) { return try_path(path, Route::system, result); });
  };
  const bool ended =
      contains(name, "/")
          ? try_path(search_path_.expand(name, visit.origin), Route::own_path, result)
          : (is_nvidias && (aid.first_for_all || !user.nvidia) &&
             try_folders(aid.first, Route::python_code, result)) ||
                (!module.runpath && try_folders(*visit.rpath, Route::own_path, result)) ||
                on_library_path() || try_folders(visit.runpath, Route::own_path, result) ||
                on_system();
  // A framework loads the libraries of its own CUDA, and of no other.
  if (!ended && is_nvidias && !has_other_major(host, result.cuda))
    try_folders(aid.last, Route::python_code, result);
  strays_.find(result);
  if (result.found == nullptr || !result.elsewhere.empty())
    result.searched = module.runpath ? visit.runpath : *visit.rpath;
  find_passed_over(visit, result);
  return &result;
}

const Dependency* Loader::reuse(const Visit& visit, std::size_t index, const Dependency& earlier) {
  const std::string& name = visit.names[index];
  const Dependency*& known = reused_[{visit.binary, name, earlier.found}];
  if (known != nullptr) return known;
  Dependency& result = inventory_.dependencies.emplace_back();
  result = {visit.binary,
            name,
            cuda_library_named(name),
            index >= visit.binary->module().needed.size(),
            earlier.found,
            earlier.found_at,
            earlier.route};
  find_passed_over(visit, result);
  known = &result;
  return known;
}

void Loader::find_passed_over(const Visit& visit, Dependency& dependency) {
  if (dependency.cuda.library == nullptr || dependency.found == nullptr) return;
  Dependency meant{dependency.needed_by, dependency.name};
  const Folders& own = visit.binary->module().runpath ? visit.runpath : *visit.rpath;
  if (!try_folders(own, Route::own_path, meant)) {
    try_folders(strays_.pip_folders_around(visit.origin), Route::python_code, meant);
  }
  if (meant.found != dependency.found) dependency.passed_over = meant.found;
}

}  // namespace cuda_doctor::binaries
