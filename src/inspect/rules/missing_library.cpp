#include "inspect/rules/missing_library.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/known_libraries.h"
#include "inspect/rules/pip_layout.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// An extension of PyTorch is imported after it, and so finds its libraries and CUDA's loaded.
bool awaits_torch(const Load& load, const Dependency& dependency) {
  if (load.host->has_torch || load.python.is_import) return false;
  if (is_torch_library(dependency.name)) return true;
  const auto is_absent_torch = [](const Dependency* each) {
    return !each->found && is_torch_library(each->name);
  };
  return is_nvidia_library(dependency.name) &&
         std::ranges::any_of(load.dependencies, is_absent_torch);
}

std::optional<LibraryVerdict> judge_in_package(const Dependency& dependency,
                                               const Package& package) {
  const bool bundled = !dependency.elsewhere.empty();
  if (!bundled && package.kind == PackageKind::conda)
    return {{Severity::note, "another conda package must supply"}};
  if (bundled && package.kind == PackageKind::zip) {
    // Java code commonly loads a jar's libraries one by one; a path into the jar shows another
    // plan.
    const bool relies_on_origin = std::ranges::any_of(
        dependency.searched,
        [&](const std::string& folder) { return folder.starts_with(package.root); });
    return {{relies_on_origin ? Severity::warning : Severity::note,
             "the archive holds off the search path, so it must be loaded first"}};
  }
  if (bundled && package.preloads) {
    return {{Severity::note,
             "the wheel holds off the search path, so its Python code must load it first"}};
  }
  if (bundled && dependency.found) {
    return {{Severity::warning,
             "is bundled off the search path, and so is found only on a machine that has its own"}};
  }
  if (bundled) return std::nullopt;
  const bool declared = wheel_requires(package, "nvidia|cuda-toolkit|torch");
  if (const auto folder = supplying_pip_folder(dependency)) {
    const bool forgotten = !declared && folder->starts_with("nvidia/");
    return {{Severity::note,
             fmt::format("pip must install into {}{}", *folder,
                         forgotten ? "; the wheel's Requires-Dist does not ask for it" : "")}};
  }
  if (declared && package.preloads && is_nvidia_library(dependency.name)) {
    return {{Severity::note,
             "pip installs off the search path, so the wheel's Python code must load it first"}};
  }
  return std::nullopt;
}

// A healthy Python environment has many files that cannot load, and that nothing opens.
std::optional<LibraryVerdict> judge_installed(const Load& load, const Dependency& dependency) {
  const PythonUse& use = load.python;
  const Distribution* owner = load.root->owner;
  if (use.environment == nullptr || use.is_import || load.root->named) return std::nullopt;
  if (use.is_spare) return {{Severity::note, "is not installed; another build beside it loads"}};
  if (owner != nullptr && owner->lost_libraries.contains(dependency.name)) return std::nullopt;
  const CudaLibrary* cuda = dependency.cuda.library;
  const bool wraps_cudnn = dependency.cuda.is("cudnn") && contains(load.root->name(), "cudnn");
  const bool essential =
      (cuda != nullptr && cuda->core && !wraps_cudnn) || is_torch_library(dependency.name);
  // TensorFlow is the same package with and without a GPU.
  const bool may_do_without =
      load.root->is_program() || load.root->name().starts_with("libtensorflow");
  if (essential && !may_do_without) {
    if (!use.on_demand) return std::nullopt;
    return {
        {Severity::warning,
         fmt::format(
             "is not found, so {} cannot use the GPU unless another package has loaded it first",
             use.package)}};
  }
  if (!use.on_demand && !use.has_working_sibling && !use.preloads) return std::nullopt;
  return {{Severity::note, "is not found; that matters only if this part of the package is used"}};
}

}  // namespace

std::optional<LibraryVerdict> judge_missing(const Inventory& inventory, const Load& load,
                                            const Dependency& dependency) {
  const Module& root = load.root->module();
  const bool is_plugin = root.kind == ModuleKind::shared_library;
  const bool foreign = root.machine != inventory.host_machine;
  const Package* package = dependency.needed_by->package;
  const std::string& name = dependency.name;
  if (root.windows) {
    if (dependency.cuda.library == nullptr) return std::nullopt;
    return {{Severity::note, "must be beside the program or in a folder that Windows searches"}};
  }

  // It is reported for the file that the host has failed on.
  const bool host_lacks_it = load.host->names.contains(name) && !dependency.found;
  if (dependency.unreadable || host_lacks_it || (foreign && is_base_library(name)))
    return std::nullopt;
  if (!dependency.obstacle.empty() && !foreign) {
    return LibraryVerdict{Severity::error, "the loader fails on: it finds " + dependency.obstacle};
  }
  if (is_plugin && is_jvm_library(name)) return {{Severity::note, "comes with the JVM"}};
  if (is_plugin && (!package || dependency.elsewhere.empty()) && awaits_torch(load, dependency)) {
    return {{Severity::note, "is found only once `import torch` has loaded it"}};
  }
  if (auto verdict = package ? judge_in_package(dependency, *package) : std::nullopt)
    return verdict;
  if (foreign && dependency.elsewhere.empty()) {
    return {{Severity::note, fmt::format("the {} machine must supply", root.machine)}};
  }
  if (load.root->nvidia) {
    return {{Severity::note,
             "is not on the search path; that matters only to a program that uses this part of "
             "NVIDIA's software and has not loaded it first"}};
  }
  if (auto verdict = judge_installed(load, dependency)) return verdict;
  if (is_plugin && dependency.elsewhere_is_pip) {
    return {{Severity::warning,
             "pip installed off the search path: loading fails unless another package has loaded "
             "it first"}};
  }
  return {{Severity::error, "the loader does not find"}};
}

}  // namespace cuda_doctor::binaries
