#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cuda/known_libraries.h"
#include "inspect/rules/families.h"
#include "inspect/rules/pip_layout.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

struct LibraryVerdict {
  Severity severity;
  std::string reason;  // completes "X needs Y, which "

  auto operator<=>(const LibraryVerdict&) const = default;  // NOLINT(modernize-use-nullptr)
};

// An extension of PyTorch is imported after it, and so finds its libraries and CUDA's loaded.
bool torch_loads_first(const Load& load, const Dependency& dependency) {
  const auto torch = std::ranges::find_if(load.dependencies, is_torch_library, &Dependency::name);
  if (torch == load.dependencies.end() && !contains(load.root->location, "/torch/lib/"))
    return false;
  if (is_torch_library(dependency.name) || dependency.elsewhere_is_pip) return true;
  // Where PyTorch is at hand and lacks this library, it was built for another CUDA.
  const bool torch_absent =
      torch != load.dependencies.end() && !torch->found && torch->elsewhere.empty();
  return torch_absent && is_nvidia_library(dependency.name);
}

std::optional<LibraryVerdict> judge_in_package(const Dependency& dependency,
                                               const Package& package) {
  const bool bundled = !dependency.elsewhere.empty();
  if (bundled && !package.is_wheel) {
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

LibraryVerdict judge_missing(const Inventory& inventory, const Load& load,
                             const Dependency& dependency) {
  const Module& root = load.root->modules.front();
  const bool is_plugin = root.kind == ModuleKind::shared_library;
  const Package* package = dependency.needed_by->package;
  if (is_plugin && is_jvm_library(dependency.name)) return {Severity::note, "comes with the JVM"};
  if (is_plugin && (!package || dependency.elsewhere.empty()) &&
      torch_loads_first(load, dependency)) {
    return {Severity::note, "is found only once `import torch` has loaded it"};
  }
  if (const auto verdict = package ? judge_in_package(dependency, *package) : std::nullopt)
    return *verdict;
  if (root.machine != inventory.host_machine && dependency.elsewhere.empty()) {
    return {Severity::note, fmt::format("the {} machine must supply", root.machine)};
  }
  if (load.root->nvidia) {
    return {Severity::note,
            "is not on the search path; that matters only to a program that uses "
            "this part of NVIDIA's software and has not loaded it first"};
  }
  if (is_plugin && dependency.elsewhere_is_pip) {
    return {Severity::warning,
            "pip installed off the search path: loading fails unless another package has loaded it "
            "first"};
  }
  return {Severity::error, "the loader does not find"};
}

std::vector<Fix> library_fixes(const Dependency& dependency) {
  const auto set_runpath = [](const std::string& summary, const std::string& entry) {
    return Fix{summary, false, shell_join({"-Wl,-rpath," + entry})};
  };
  const std::filesystem::path user = dependency.needed_by->location;
  if (!dependency.elsewhere.empty()) {
    std::vector<Fix> fixes = {
        set_runpath(fmt::format("Link with a RUNPATH that leads to {}", dependency.elsewhere),
                    dependency.elsewhere_from_origin)};
    if (dependency.elsewhere_is_renamed) {
      fixes.insert(fixes.begin(), {fmt::format("The loader goes by file name: ship {} as {}",
                                               dependency.elsewhere, dependency.name)});
    }
    return fixes;
  }
  const Package* package = dependency.needed_by->package;
  if (package && package->is_wheel && is_nvidia_library(dependency.name)) {
    const auto folder = std::filesystem::path(kWheelRoot) / nvidia_pip_folder(dependency.name);
    return {set_runpath("Require NVIDIA's pip package, and link with a RUNPATH that leads to it",
                        "$ORIGIN/" + folder.lexically_relative(user.parent_path()).string())};
  }
  return {{fmt::format("Install or bundle {}, and put its folder on the RUNPATH or LD_LIBRARY_PATH",
                       dependency.name)}};
}

Finding report_missing(const Load& load, const LibraryVerdict& verdict,
                       const std::vector<const Dependency*>& users) {
  const Dependency& first = *users.front();
  std::vector<std::string> files;
  std::vector<std::string> searched;
  for (const Dependency* user : users) {
    if (std::ranges::count(files, user->needed_by->path) == 0)
      files.push_back(user->needed_by->path);
  }
  for (const std::string& folder : first.searched) {
    const std::string normal = std::filesystem::path(folder).lexically_normal();
    searched.push_back(replace_all(normal, kWheelRoot, "site-packages"));
  }
  Finding finding{Rule::kSharedLibraryNotFound,
                  verdict.severity,
                  first.name,
                  fmt::format("{} {} {}, which {}", list_some(files),
                              files.size() == 1 ? "needs" : "need", first.name, verdict.reason),
                  Location{(first.needed_by->given ? first.needed_by : load.root)->file},
                  {{"needed_by", files}, {"search_path", searched}}};
  if (!first.elsewhere.empty()) finding.evidence["copy"] = first.elsewhere;
  if (verdict.severity == Severity::note) return finding;
  if (!first.needed_by->given) finding.details.push_back("loaded by " + load.root->path);
  finding.details.push_back(searched.empty()
                                ? "it has no RPATH or RUNPATH"
                                : "its search path leads to " + list_some(searched, 6));
  finding.fixes = library_fixes(first);
  return finding;
}

void judge_driver_stub(const Load& load, const Dependency& dependency, Findings& findings) {
  if (!dependency.found || !contains(dependency.found->location, "/stubs/")) return;
  findings.add(
      {.rule = Rule::kNoDriverOrDevice,
       .severity = Severity::warning,
       .subject = dependency.name,
       .message =
           fmt::format("{} finds {} in the toolkit's stubs, so every driver call fails there: {}",
                       dependency.needed_by->path, dependency.name, dependency.found->path),
       .location = Location{load.root->file},
       .fixes = {
           {"Use the stubs for linking only: keep them off the RUNPATH and LD_LIBRARY_PATH"}}});
}

void judge_libstdcxx_version(const Load& load, const Dependency& dependency, Findings& findings) {
  const Module& user = dependency.needed_by->modules.front();
  const auto wanted = user.needed_versions.find(dependency.name);
  if (!dependency.name.starts_with("libstdc++") || wanted == user.needed_versions.end()) return;
  const std::vector<std::string>& offered = dependency.found->modules.front().defined_versions;
  std::vector<std::string> missing = wanted->second;
  std::erase_if(missing,
                [&](const std::string& name) { return std::ranges::count(offered, name) > 0; });
  if (missing.empty() || offered.empty()) return;
  // A package is meant for other machines, which may have a newer one.
  const bool shipped = dependency.needed_by->package && !dependency.found->package;
  findings.add(
      {.rule = Rule::kLibstdcxxTooOld,
       .severity = shipped ? Severity::warning : Severity::error,
       .subject = dependency.name,
       .message =
           fmt::format("{} needs {}, which {} on this machine does not have",
                       dependency.needed_by->path, list_some(missing), dependency.found->path),
       .location = Location{load.root->file},
       .evidence = {{"missing_versions", missing}},
       .fixes = {
           {"Load the libstdc++ of the compiler that built it, or build with an older gcc"}}});
}

bool is_base_library(const std::string& name) {
  static const std::set<std::string> kStems = {"libc",    "libm",       "libdl",    "librt",
                                               "libutil", "libpthread", "libgcc_s", "libstdc++"};
  return name.starts_with("ld-linux") || name.starts_with("ld64") ||
         kStems.contains(name.substr(0, name.find(".so")));
}

}  // namespace

void judge_libraries(const Inventory& inventory, Findings& findings) {
  using Users = std::pair<const Load*, std::vector<const Dependency*>>;
  std::map<std::pair<std::string, LibraryVerdict>, Users> missing;
  std::set<std::tuple<const Binary*, std::string, const Binary*>> seen;
  for (const Load& load : inventory.loads) {
    const bool foreign = load.root->modules.front().machine != inventory.host_machine;
    for (const Dependency& dependency : load.dependencies) {
      const bool is_new =
          seen.emplace(dependency.needed_by, dependency.name, dependency.found).second;
      if (is_driver_library(dependency.name)) {
        if (is_new) judge_driver_stub(load, dependency, findings);
        continue;
      }
      if (dependency.found && is_new) judge_libstdcxx_version(load, dependency, findings);
      if (dependency.found && dependency.elsewhere.empty()) continue;
      if (foreign && is_base_library(dependency.name)) continue;
      Users& users = missing[{dependency.name, judge_missing(inventory, load, dependency)}];
      if (users.first == nullptr) users.first = &load;
      users.second.push_back(&dependency);
    }
  }
  for (const auto& [key, users] : missing) {
    findings.add(report_missing(*users.first, key.second, users.second));
  }
}

}  // namespace cuda_doctor::binaries
