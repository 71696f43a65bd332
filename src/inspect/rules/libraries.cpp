#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "cuda/known_libraries.h"
#include "inspect/rules/families.h"
#include "inspect/rules/install_advice.h"
#include "inspect/rules/missing_library.h"
#include "inspect/rules/pip_layout.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

std::vector<Fix> installed_library_fixes(const Load& load, const Dependency& dependency) {
  const Distribution* owner = load.root->owner;
  if (owner == nullptr) return {};
  if (owner->lost_libraries.contains(dependency.name)) return {reinstall_fix(*owner)};
  const std::optional<Torch>& torch = owner->environment->torch;
  if (is_torch_library(dependency.name)) return torch_fit_fixes(*load.root);
  const std::optional<int> major = dependency.cuda.cuda_major();
  if (load.host->has_torch && torch && torch->cuda && major && *major != torch->cuda->major) {
    Fix rebuild = rebuild_package_fix(*owner);
    rebuild.summary += fmt::format(": it was built with CUDA {}, and PyTorch with {}", *major,
                                   torch->cuda->text());
    return {rebuild};
  }
  const std::optional<Fix> install = cuda_library_fix(load, dependency);
  return install && dependency.elsewhere.empty() ? std::vector{*install} : std::vector<Fix>();
}

std::vector<Fix> library_fixes(const Load& load, const Dependency& dependency) {
  if (!dependency.obstacle.empty())
    return {{"Remove that file, or put the real library in its place"}};
  if (auto fixes = installed_library_fixes(load, dependency); !fixes.empty()) return fixes;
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
  if (package && package->is_wheel() && is_nvidia_library(dependency.name)) {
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
  std::set<const Binary*> listed;
  for (const Dependency* user : users) {
    if (listed.insert(user->needed_by).second) files.push_back(user->needed_by->path);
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
  if (verdict.severity == Severity::note) {
    if (first.found == nullptr) finding.details = {"the symbols that it supplies were not checked"};
    return finding;
  }
  if (!first.needed_by->given) finding.details.push_back("loaded by " + load.root->path);
  finding.details.push_back(searched.empty()
                                ? "it has no RPATH or RUNPATH"
                                : "its search path leads to " + list_some(searched, 6));
  finding.fixes = library_fixes(load, first);
  return finding;
}

void judge_driver_stub(const Load& load, const Dependency& dependency, Findings& findings) {
  if (!dependency.found || !contains(dependency.found->location, "/stubs/") ||
      !is_driver_library(dependency.name))
    return;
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

// A build of PyTorch without CUDA is the cause of all that its extensions then miss.
bool report_torch_without_cuda(const Load& load, Findings& findings) {
  const PythonEnvironment* environment = load.python.environment;
  if (!environment || !environment->torch || !environment->torch->is_without_cuda) return false;
  const auto is_cuda_part = [](const Dependency* each) {
    return !each->found && is_torch_library(each->name) && contains(each->name, "cuda");
  };
  if (load.python.on_demand || std::ranges::none_of(load.dependencies, is_cuda_part)) return false;
  Finding finding{
      Rule::kTorchCpuOnlyBuild, Severity::error, load.python.package,
      fmt::format("{} needs PyTorch's CUDA libraries, and torch {} was built without them",
                  load.root->path, environment->torch->version),
      Location{load.root->file}};
  if (const Distribution* owner = load.root->owner) {
    finding.fixes = {install_fix("Install a build of PyTorch for CUDA", *owner,
                                 {owner->installer == Installer::conda ? "pytorch-gpu" : "torch"},
                                 {"--force-reinstall"})};
  }
  findings.add_once(std::move(finding));
  return true;
}

}  // namespace

void judge_libraries(const Inventory& inventory, Findings& findings) {
  using Users = std::pair<const Load*, std::vector<const Dependency*>>;
  std::map<std::pair<std::string, LibraryVerdict>, Users> missing;
  for (const Load& load : inventory.loads) {
    if (report_torch_without_cuda(load, findings)) continue;
    for (const Dependency* dependency : load.dependencies) {
      if (dependency->found && dependency->elsewhere.empty()) continue;
      if (!load.loads(dependency->needed_by) || is_driver_library(dependency->name)) continue;
      const std::optional<LibraryVerdict> verdict = judge_missing(inventory, load, *dependency);
      if (!verdict) continue;
      Users& users = missing[{dependency->name, *verdict}];
      if (users.first == nullptr) users.first = &load;
      users.second.push_back(dependency);
    }
  }
  for_each_dependency(inventory, [&](const Load& load, const Dependency& dependency) {
    judge_driver_stub(load, dependency, findings);
  });
  for (const auto& [key, users] : missing)
    findings.add(report_missing(*users.first, key.second, users.second));
}

}  // namespace cuda_doctor::binaries
