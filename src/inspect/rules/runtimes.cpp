#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cuda/known_libraries.h"
#include "inspect/rules/families.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// For each major version of the shared runtime: its name, and the files that need it.
using RuntimeUsers = std::map<int, std::pair<std::string, std::vector<std::string>>>;

void add_runtime_users(const Load& load, RuntimeUsers& users) {
  for (const Dependency& dependency : load.dependencies) {
    if (const std::optional<int> major = cuda_runtime_major(dependency.name)) {
      users[*major].first = dependency.name;
      users[*major].second.push_back(dependency.needed_by->path);
    }
  }
}

std::vector<std::string> runtime_names(const RuntimeUsers& users) {
  std::vector<std::string> names;
  for (const auto& [major, entry] : users) names.push_back(entry.first);
  return names;
}

Finding report_mixed(const RuntimeUsers& users, const Binary& root, std::string_view who,
                     Severity severity = Severity::warning) {
  Finding finding{Rule::kMixedCudaRuntimes, severity, list_some(runtime_names(users)), "",
                  Location{root.file}};
  for (const auto& [major, entry] : users) {
    finding.details.push_back(
        fmt::format("{} is needed by {}", entry.first, list_some(entry.second)));
    finding.evidence["runtimes"][entry.first] = entry.second;
  }
  finding.message = fmt::format(
      "{} {}: each runtime has its own state, so an error raised in one is invisible in the other",
      who, finding.subject);
  finding.fixes = {{"Build every part against the same major version of CUDA"}};
  return finding;
}

// A static runtime is private to its file by design, so this is only worth knowing.
void note_static_beside_shared(const Load& load, RuntimeUsers users, Findings& findings) {
  const Module& root = load.root->modules.front();
  if (load.root->nvidia || !root.static_runtime || !root.toolkit || users.size() != 1) return;
  const int major = root.toolkit->major;
  if (users.contains(major)) return;
  users[major] = {fmt::format("the static libcudart of CUDA {}", major), {load.root->path}};
  findings.add(report_mixed(users, *load.root, load.root->path + " uses", Severity::note));
}

void judge_mixed_runtimes(const Inventory& inventory, Findings& findings) {
  // Named libraries are meant for one process, with the program if just one is named. A folder or
  // a package may well hold a build for each CUDA version.
  const auto is_program = [](const Load& load) {
    return load.root->named && load.root->modules.front().kind == ModuleKind::executable;
  };
  const bool several_programs = std::ranges::count_if(inventory.loads, is_program) > 1;
  RuntimeUsers together;
  const Binary* first_named = nullptr;
  std::set<std::vector<std::string>> reported;
  for (const Load& load : inventory.loads) {
    RuntimeUsers users;
    add_runtime_users(load, users);
    note_static_beside_shared(load, users, findings);
    if (users.size() > 1) {
      findings.add(report_mixed(users, *load.root, load.root->path + " loads"));
      reported.insert(runtime_names(users));
    }
    if (!load.root->named || (several_programs && is_program(load))) continue;
    add_runtime_users(load, together);
    if (first_named == nullptr) first_named = load.root;
  }
  if (together.size() < 2 || reported.contains(runtime_names(together))) return;
  findings.add(report_mixed(together, *first_named, "in one process, these files load"));
}

// Only the major version is binding: a runtime works with older drivers of its own series.
Finding report_old_driver(const std::string& runtime, int major, Release driver,
                          const std::vector<std::string>& files, const Binary& first) {
  Finding finding{
      Rule::kDriverTooOld,
      Severity::error,
      runtime,
      fmt::format("{}, in {}, does not start on a CUDA {} driver: \"CUDA driver version is "
                  "insufficient for CUDA runtime version\"",
                  runtime, list_some(files), driver.text()),
      Location{first.file},
      {{"runtime_major", major}, {"driver", driver.text()}, {"files", files}}};
  finding.fixes = {{"Upgrade the driver to one for " + describe_driver({major, 0}) + " or later"},
                   {fmt::format("Build with CUDA {}.x", driver.major)}};
  return finding;
}

void note_unlinked_toolkit(const Binary& binary, Release driver, Findings& findings) {
  std::optional<Release> toolkit;
  for (const Module& module : binary.modules) toolkit = std::max(toolkit, module.toolkit);
  if (!toolkit || toolkit->major <= driver.major) return;
  findings.add(
      {Rule::kDriverTooOld, Severity::note, binary.path,
       fmt::format("{} was built with CUDA {}, whose runtime and cubins need a driver for {}",
                   binary.path, toolkit->text(), describe_driver({toolkit->major, 0})),
       Location{binary.file}});
}

void judge_driver(const Inventory& inventory, Release driver, Findings& findings) {
  std::map<std::pair<int, std::string>, std::vector<const Binary*>> users;
  for (const Load& load : inventory.loads) {
    for (const Dependency& dependency : load.dependencies) {
      const std::optional<int> major = cuda_runtime_major(dependency.name);
      if (major) users[{*major, dependency.name}].push_back(load.root);
    }
    const std::string& own = load.root->modules.front().soname;
    if (const auto major = cuda_runtime_major(own)) users[{*major, own}].push_back(load.root);
  }
  for (const Binary* binary : given_binaries(inventory)) {
    const Module& module = binary->modules.front();
    if (!binary->is_linked()) note_unlinked_toolkit(*binary, driver, findings);
    if (!module.static_runtime) continue;
    if (module.toolkit) {
      const int major = module.toolkit->major;
      users[{major, fmt::format("the static runtime (libcudart) of CUDA {}", major)}].push_back(
          binary);
    } else {
      findings.add(
          {Rule::kNotVisibleInBinary, Severity::note, binary->path,
           binary->path + " has a static CUDA runtime and no device code that shows its version",
           Location{binary->file}});
    }
  }
  for (const auto& [runtime, binaries] : users) {
    if (runtime.first <= driver.major) continue;
    std::vector<std::string> files;
    for (const Binary* binary : binaries) {
      if (files.empty() || files.back() != binary->path) files.push_back(binary->path);
    }
    findings.add(
        report_old_driver(runtime.second, runtime.first, driver, files, *binaries.front()));
  }
}

}  // namespace

void judge_runtimes(const Inventory& inventory, const Question& question, Findings& findings) {
  if (question.driver) judge_driver(inventory, *question.driver, findings);
  judge_mixed_runtimes(inventory, findings);
}

}  // namespace cuda_doctor::binaries
