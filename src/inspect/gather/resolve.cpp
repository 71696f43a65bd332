#include "inspect/gather/resolve.h"

#include <re2/re2.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "cuda/known_libraries.h"
#include "inspect/gather/bindings.h"
#include "inspect/gather/python_host.h"
#include "inspect/gather/python_layout.h"
#include "inspect/variants.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// Programs, and then each library after those that name it, so that few are loaded on their own.
std::vector<Binary*> outermost_first(Inventory& inventory) {
  std::vector<Binary*> files;
  std::unordered_map<std::string, std::size_t> users;
  for (Binary& binary : inventory.binaries) {
    if (!binary.given || !binary.is_linked() || binary.module().windows) continue;
    files.push_back(&binary);
    for (const std::string& name : binary.module().needed) ++users[name];
  }
  std::ranges::stable_sort(files, std::greater(), &Binary::is_program);
  std::vector<Binary*> ordered;
  std::map<std::string, std::vector<Binary*>> waiting;
  for (Binary* file : files) {
    const std::string& soname = file->module().soname;
    const std::string name = soname.empty() ? file->name() : soname;
    (users.contains(name) ? waiting[name] : ordered).push_back(file);
  }
  for (std::size_t next = 0; next < files.size(); ++next) {
    const auto release = [&](auto group) {
      if (group == waiting.end()) return;
      ordered.insert(ordered.end(), group->second.begin(), group->second.end());
      waiting.erase(group);
    };
    if (next == ordered.size()) release(waiting.begin());  // they need each other
    for (const std::string& name : ordered[next]->module().needed) {
      if (--users[name] == 0) release(waiting.find(name));
    }
  }
  return ordered;
}

// A library that another given file loads is judged there, where it inherits search paths and
// finds what is loaded already. Of libraries that load each other, one stays.
void keep_outermost(std::vector<Load>& loads) {
  std::ranges::stable_sort(loads, std::greater(), [](const Load& load) {
    return std::tuple(load.python.is_import, load.root->is_program(),
                      load.python.is_import ? 0 : load.dependencies.size());
  });
  std::unordered_set<const Binary*> reached;
  std::vector<Load> kept;
  for (Load& load : loads) {
    const bool stands_alone = load.python.is_import || is_python_extension(*load.root);
    if (!load.loads(load.root) || (reached.contains(load.root) && !stands_alone)) continue;
    for (const Binary* file : load.files) {
      if (load.loads(file)) reached.insert(file);
    }
    kept.push_back(std::move(load));
  }
  // What is said of a file once is said for the load that matters most.
  std::ranges::stable_sort(kept, {}, [](const Load& load) { return load.python.on_demand; });
  loads = std::move(kept);
}

bool finds_its_libraries(const Load& load) {
  return std::ranges::all_of(load.dependencies, [](const Dependency* each) {
    return each->found != nullptr || is_driver_library(each->name);
  });
}

void compare_siblings(std::vector<Load>& loads) {
  std::map<std::string, std::set<const Binary*>> working_extensions;
  std::set<std::string> working_variants;
  for (const Load& load : loads) {
    if (load.python.environment == nullptr || !finds_its_libraries(load)) continue;
    if (!load.python.on_demand) working_extensions[load.python.package].insert(load.root);
    working_variants.insert(variant_pattern(load.root->location));
  }
  for (Load& load : loads) {
    if (load.python.environment == nullptr || load.python.is_import || load.root->named) continue;
    const std::set<const Binary*>& working = working_extensions[load.python.package];
    load.python.has_working_sibling = working.size() > working.count(load.root);
    load.python.is_spare = !finds_its_libraries(load) &&
                           working_variants.contains(variant_pattern(load.root->location));
  }
}

// Windows searches otherwise, and on another machine: only a copy among the given files counts.
void add_windows_loads(Inventory& inventory) {
  const auto key = [](const Package* package, std::string name) {
    std::ranges::transform(name, name.begin(), to_lower);
    return std::pair(package, std::move(name));
  };
  std::map<std::pair<const Package*, std::string>, const Binary*> given;
  for (const Binary* binary : given_binaries(inventory))
    given.emplace(key(binary->package, binary->name()), binary);
  const Process& nothing = inventory.processes.emplace_back();
  for (const Binary* binary : given_binaries(inventory)) {
    if (!binary->module().windows) continue;
    Load load{binary, &nothing, {binary}};
    for (const std::string& name : binary->module().needed) {
      Dependency& dependency =
          inventory.dependencies.emplace_back(Dependency{binary, name, cuda_library_named(name)});
      if (const auto copy = given.find(key(binary->package, name)); copy != given.end())
        dependency.found = copy->second;
      load.dependencies.push_back(&dependency);
    }
    inventory.loads.push_back(std::move(load));
  }
}

// NVIDIA's installers put it in the name of the file that the SONAME links to.
std::string release_in_name(const Binary& library) {
  static const RE2 kRelease(R"(\.so\.(\d+(?:\.\d+){2,})$)");
  std::error_code failure;
  const fs::path real = fs::canonical(library.location, failure);
  std::string release;
  RE2::PartialMatch(failure ? library.location : real.string(), kRelease, &release);
  return release;
}

class Resolver {
 public:
  Resolver(Inventory& inventory, Depth depth, HostProcess host)
      : inventory_(inventory),
        host_(host),
        loader_(inventory, depth),
        files_(outermost_first(inventory)) {}

  PythonHost& python_of(const PythonEnvironment* environment) {
    const auto known = pythons_.find(environment);
    if (known != pythons_.end()) return known->second;
    return pythons_.try_emplace(environment, loader_, environment, given_torch()).first->second;
  }

  // `environment`, if it is not null, is that of every file.
  void load_files(const PythonEnvironment* environment) {
    const Process& bare = loader_.start(HostProcess::none, {});
    const Process* host = &loader_.start(host_, {"libc.so.6", "libm.so.6"});
    const auto is_named_program = [](const Binary* file) {
      return file->named && file->is_program();
    };
    const bool one_program =
        host_ == HostProcess::none && std::ranges::count_if(files_, is_named_program) == 1;
    std::unordered_set<const Binary*> reached;
    for (Binary* file : files_) {
      if (reached.contains(file) && !is_python_extension(*file)) continue;
      const PythonEnvironment* around = environment ? environment : environment_around(*file);
      if (around != nullptr) find_owner(*around, *file);
      const bool in_python =
          around != nullptr || (host->program == nullptr && is_for_python(*file));
      Load load = file->is_program() ? loader_.load(*file, bare)
                  : in_python        ? python_of(around).load(*file)
                                     : loader_.load(*file, *host);
      if (file->is_program() && !file->named)
        load.python = {.environment = around, .on_demand = around != nullptr};
      // Libraries that are named with a program are its plugins.
      if (one_program && is_named_program(file)) host = &loader_.after(load, true);
      for (const Binary* each : load.files) {
        if (load.loads(each)) reached.insert(each);
      }
      inventory_.loads.push_back(std::move(load));
    }
    for (auto& [key, python] : pythons_) {
      std::ranges::move(python.torch_loads, std::back_inserter(inventory_.loads));
    }
    keep_outermost(inventory_.loads);
    compare_siblings(inventory_.loads);
    for (Binary& binary : inventory_.binaries) {
      for (const PythonEnvironment& each : inventory_.environments) find_owner(each, binary);
      if (binary.nvidia && binary.release.empty()) binary.release = release_in_name(binary);
    }
  }

  void bind() {
    bind_symbols(inventory_);
    // Python code is read only for the few packages where it may explain something.
    for (const Unbound& need : inventory_.unbound) {
      if (need.load == nullptr || need.load->python.environment == nullptr ||
          need.load->python.is_import)
        continue;
      Load& load = inventory_.loads[need.load - inventory_.loads.data()];
      load.python.preloads = python_of(load.python.environment).preloads_for(*load.root);
    }
  }

 private:
  bool is_for_python(const Binary& file) const {
    if (host_ != HostProcess::none) return host_ == HostProcess::python;
    return is_python_extension(file) || needs_torch(file) ||
           (file.package && file.package->is_wheel());
  }

  // The libraries of one PyTorch among the given files.
  std::vector<const Binary*> given_torch() const {
    std::vector<const Binary*> libraries;
    for (const std::string_view name : kTorchLibraries) {
      const auto is_it = [&](const Binary* file) { return file->name() == name; };
      const auto count = std::ranges::count_if(files_, is_it);
      if (count > 1) return {};
      if (count == 1) libraries.push_back(*std::ranges::find_if(files_, is_it));
    }
    return libraries;
  }

  const PythonEnvironment* environment_around(const Binary& file) {
    return file.package || host_ == HostProcess::jvm
               ? nullptr
               : environment_of(normal_path(file.location).parent_path());
  }

  const PythonEnvironment* environment_of(const fs::path& folder) {
    const auto [known, is_new] = environments_.try_emplace(folder);
    if (!is_new || !folder.has_relative_path()) return known->second;
    if (!is_site(folder)) return known->second = environment_of(folder.parent_path());
    PythonEnvironment& environment = inventory_.environments.emplace_back();
    read_environment_of_site(folder, environment);
    return known->second = &environment;
  }

  Inventory& inventory_;
  HostProcess host_;
  Loader loader_;
  std::vector<Binary*> files_;
  std::map<fs::path, const PythonEnvironment*> environments_;
  std::map<const PythonEnvironment*, PythonHost> pythons_;
};

bool touches_cuda(const Load& load) {
  return !load.root->module().containers.empty() ||
         std::ranges::any_of(load.dependencies, [](const Dependency* each) {
           return each->cuda.library != nullptr || is_torch_library(each->name);
         });
}

}  // namespace

void resolve_files(Inventory& inventory, HostProcess host) {
  inventory.host_machine = this_machine();
  Resolver resolver(inventory, Depth::kernels, host);
  resolver.load_files(nullptr);
  add_windows_loads(inventory);
  resolver.bind();
}

void resolve_environment(Inventory& inventory) {
  inventory.host_machine = this_machine();
  const PythonEnvironment* environment = &inventory.environments.front();
  Resolver resolver(inventory, Depth::outline, HostProcess::python);
  PythonHost& python = resolver.python_of(environment);
  python.with_torch();
  resolver.load_files(environment);
  std::erase_if(inventory.loads, [&](const Load& load) {
    return load.python.is_spare || load.root->is_program() || load.root->nvidia ||
           python.is_for_other_python(*load.root) || (load.python.on_demand && !touches_cuda(load));
  });
  resolver.bind();
}

}  // namespace cuda_doctor::binaries
