#include "inspect/gather/bindings.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "cuda/known_libraries.h"
#include "exec/interrupt.h"

namespace cuda_doctor::binaries {
namespace {

// The files that are searched for a symbol, in order.
class SymbolScope {
 public:
  void add(const std::vector<const Binary*>& more) {
    for (const Binary* file : more) {
      if (places_.emplace(file, files_.size()).second) files_.push_back(file);
    }
  }

  bool holds(const Binary* file) const { return places_.contains(file); }

  // The first that passes `test`, which only `candidates` can. Goes through the shorter list.
  template <class Test>
  const Binary* first(const std::vector<const Binary*>& candidates, const Test& test) const {
    std::size_t best = files_.size();
    if (candidates.size() > files_.size() / 8 + 4) {
      best = std::ranges::find_if(files_, test) - files_.begin();
    } else {
      for (const Binary* file : candidates) {
        const auto place = places_.find(file);
        if (place != places_.end() && place->second < best && test(file)) best = place->second;
      }
    }
    return best < files_.size() ? files_[best] : nullptr;
  }

 private:
  std::vector<const Binary*> files_;
  std::unordered_map<const Binary*, std::size_t> places_;
};

// The libraries of a load, as far as they explain a symbol that was not found.
struct Suppliers {
  std::unordered_map<std::string_view, const Dependency*> by_name;
  std::map<const CudaLibrary*, const Dependency*> cuda;
  bool lacks_nvidia = false;
  bool lacks_other = false;

  explicit Suppliers(const Load& load) {
    for (const Dependency* each : load.dependencies) {
      const Dependency*& known = by_name[each->name];
      if (known == nullptr || known->found == nullptr) known = each;
      if (each->cuda.library != nullptr) cuda.try_emplace(each->cuda.library, each);
      if (each->found != nullptr || each->opened || is_base_library(each->name)) continue;
      (is_nvidia_library(each->name) ? lacks_nvidia : lacks_other) = true;
    }
  }

  const Dependency* home_of(const Import& import) const {
    const std::string& name = import.name;
    const bool is_drivers =
        name.size() > 2 && name.starts_with("cu") && name[2] >= 'A' && name[2] <= 'Z';
    if (import.library.empty()) {
      const std::string_view bare =
          std::string_view(name).substr(std::min(name.find_first_not_of('_'), name.size()));
      for (const CudaLibrary& library : cuda_libraries()) {
        const auto linked = cuda.find(&library);
        if (linked != cuda.end() && bare.starts_with(library.prefix)) return linked->second;
      }
    }
    const auto named = by_name.find(
        import.library.empty() && is_drivers ? "libcuda.so.1" : std::string_view(import.library));
    return named != by_name.end() ? named->second : nullptr;
  }
};

// Which major version of the shared runtime a file launches through; none for a static one.
std::optional<int> shared_runtime_of(const Module& module) {
  for (const std::string& name : module.needed) {
    if (const auto major = cuda_runtime_major(name); major && !module.static_runtime) return major;
  }
  return std::nullopt;
}

class Binder {
 public:
  explicit Binder(Inventory& inventory) : inventory_(inventory) {
    for_each_module([&](const Binary& /*binary*/, const Module& module) {
      for (const Import& import : module.imports) definers_.try_emplace(import.hash);
      for_each_interposable(
          module, [&](const Kernel& kernel) { definers_.try_emplace(symbol_hash(kernel.symbol)); });
    });
    for_each_module([&](const Binary& binary, const Module& module) {
      for (const Export& offer : module.exports) {
        const auto wanted = definers_.find(offer.hash);
        if (wanted == definers_.end()) continue;
        if (wanted->second.empty() || wanted->second.back() != &binary)
          wanted->second.push_back(&binary);
      }
    });
    for (const Load& load : inventory.loads) {
      if (load.root->is_program()) in_programs_.insert(load.files.begin(), load.files.end());
    }
  }

  void bind(const Load& load) {
    throw_if_interrupted();
    SymbolScope scope;
    // A program comes before what is preloaded, and a library after all that its host has.
    if (load.root->is_program()) scope.add({load.root});
    scope.add(load.host->global);
    scope.add(load.files);
    std::optional<Suppliers> suppliers;
    for (const Binary* file : load.files) {
      if (!load.loads(file)) continue;
      for (const Import* import : unresolved(*file, scope)) {
        if (!suppliers) suppliers.emplace(load);
        add_unbound(load, *suppliers, *file, *import);
      }
      find_interposed(*file, scope, true);
    }
  }

  // Libraries that are named together may be linked into one program.
  void bind_together() {
    SymbolScope scope;
    std::vector<const Binary*> roots;
    for (const Load& load : inventory_.loads) {
      if (load.root->named && !load.root->is_program() && load.host->kind == HostProcess::none)
        roots.push_back(load.root);
    }
    scope.add(roots);
    for (const Binary* root : roots) find_interposed(*root, scope, false);
  }

  void bind_objects() {
    for_each_module([&](const Binary& binary, const Module& module) {
      if (!binary.given || binary.is_linked()) return;
      for (const Import& import : module.imports) {
        if (definers_.at(import.hash).empty())
          inventory_.unbound.push_back({nullptr, &binary, &module, &import});
      }
    });
  }

 private:
  // What one load has found out about a file holds for the next, if that has the same providers.
  struct Outcome {
    std::set<const Binary*> providers;
    std::vector<const Import*> open;
  };

  template <class Visit>
  void for_each_module(const Visit& visit) const {
    for (const Binary& binary : inventory_.binaries) {
      for (const Module& module : binary.modules) visit(binary, module);
    }
  }

  template <class Visit>
  static void for_each_interposable(const Module& module, const Visit& visit) {
    for (const Container& container : module.containers) {
      for (const Kernel& kernel : container.kernels) {
        if (kernel.interposable) visit(kernel);
      }
    }
  }

  const Binary* provider_of(const Binary& user, const Import& import,
                            const SymbolScope& scope) const {
    const Binary* provider = scope.first(definers_.at(import.hash), [&](const Binary* file) {
      return !(import.copied && file == &user) && file->module().satisfies(import);
    });
    // The loader aborts if the very library that had the version now has no versions at all.
    const bool aborts =
        provider != nullptr && !import.version.empty() &&
        provider->module().version_names.empty() &&
        (provider->module().soname == import.library || provider->name() == import.library);
    return aborts ? nullptr : provider;
  }

  std::vector<const Import*> unresolved(const Binary& file, const SymbolScope& scope) {
    const auto [known, is_new] = outcomes_.try_emplace(&file);
    Outcome& outcome = known->second;
    std::vector<const Import*> wanted = std::move(outcome.open);
    outcome.open.clear();
    if (is_new || !std::ranges::all_of(outcome.providers,
                                       [&](const Binary* each) { return scope.holds(each); })) {
      outcome.providers.clear();
      wanted.clear();
      for (const Import& import : file.module().imports) wanted.push_back(&import);
    }
    for (const Import* import : wanted) {
      const Binary* provider = provider_of(file, *import, scope);
      if (provider != nullptr) outcome.providers.insert(provider);
      if (provider == nullptr) outcome.open.push_back(import);
    }
    return outcome.open;
  }

  void add_unbound(const Load& load, const Suppliers& suppliers, const Binary& file,
                   const Import& import) {
    if (!load.root->is_program() && load.host->program == nullptr) {
      if (load.host->kind != HostProcess::jvm && is_python_symbol(import.name)) return;
      if (load.host->kind != HostProcess::python && is_symbol_of_known_host(import.name)) return;
    }
    Unbound unbound{&load, &file, &file.module(), &import};
    unbound.library = suppliers.home_of(import);
    if (unbound.library != nullptr) {
      const Binary* home = unbound.library->found;
      // A version that is missing as a whole is reported as that.
      if (home && !import.version.empty() && !home->module().accepts_version(import.version))
        return;
      unbound.decided = home != nullptr && (!import.version.empty() || !suppliers.lacks_other);
    } else {
      unbound.decided = file.module().machine == inventory_.host_machine &&
                        !suppliers.lacks_other &&
                        !(suppliers.lacks_nvidia && may_be_nvidia_symbol(import.name));
    }
    if (!said_.emplace(&import, unbound.decided).second) return;
    for (const Binary* other : definers_.at(import.hash)) {
      if (other == &file || !other->is_linked() ||
          other->module().machine != file.module().machine || !other->module().satisfies(import))
        continue;
      unbound.supplier = other;
      unbound.supplier_is_host = !load.root->is_program() && in_programs_.contains(other);
      if (unbound.supplier_is_host || in_programs_.empty()) break;
    }
    inventory_.unbound.push_back(unbound);
  }

  void find_interposed(const Binary& file, const SymbolScope& scope, bool certain) {
    for_each_interposable(file.module(), [&](const Kernel& kernel) {
      const Binary* winner = scope.first(
          definers_.at(symbol_hash(kernel.symbol)),
          [&](const Binary* other) { return other->module().exports_symbol(kernel.symbol); });
      if (winner == nullptr || winner == &file) return;
      const std::optional<int> runtime = shared_runtime_of(file.module());
      if (runtime && runtime == shared_runtime_of(winner->module())) return;
      if (interposed_.emplace(&file, kernel.symbol).second)
        inventory_.interposed.push_back({&file, winner, &kernel, certain});
    });
  }

  Inventory& inventory_;
  std::unordered_map<std::size_t, std::vector<const Binary*>> definers_;  // by the name's hash
  std::unordered_set<const Binary*> in_programs_;
  std::unordered_map<const Binary*, Outcome> outcomes_;
  std::set<std::pair<const Import*, bool>> said_;
  std::set<std::pair<const Binary*, std::string_view>> interposed_;
};

}  // namespace

void bind_symbols(Inventory& inventory) {
  Binder binder(inventory);
  for (const Load& load : inventory.loads) binder.bind(load);
  binder.bind_together();
  binder.bind_objects();
}

}  // namespace cuda_doctor::binaries
