#include <fmt/format.h>

#include <algorithm>

#include "inspect/rules/families.h"
#include "inspect/rules/install_advice.h"
#include "inspect/rules/version_text.h"

namespace cuda_doctor::binaries {
namespace {

Finding release_finding(const Load& load, const Dependency& dependency, Severity severity,
                        std::string message) {
  Finding finding{Rule::kCudaLibraryVersionMismatch,
                  severity,
                  dependency.name,
                  std::move(message),
                  Location{load.root->file},
                  {{"file", dependency.needed_by->path},
                   {"library", dependency.found->path},
                   {"release", dependency.found->release}}};
  if (dependency.passed_over) finding.evidence["passed_over"] = dependency.passed_over->path;
  finding.fixes = right_copy_fixes(load, dependency);
  return finding;
}

bool passes_over_another(const Dependency& dependency) {
  return dependency.passed_over != nullptr &&
         !dependency.passed_over->is_copy_of(*dependency.found);
}

// The parts of one library, such as cuBLAS and cuBLASLt, share functions that change in any
// release.
std::optional<Finding> judge_parts(const Load& load, const Dependency& dependency) {
  const Binary& user = *dependency.needed_by;
  const CudaLibrary* own = cuda_library_named(user.name()).library;
  if (own == nullptr || own->pip != dependency.cuda.library->pip) return std::nullopt;
  const std::vector<int> ours = version_numbers(user.release);
  const std::vector<int> theirs = version_numbers(dependency.found->release);
  const bool known = !ours.empty() && !theirs.empty();
  const auto [left, right] = std::mismatch(ours.begin(), ours.end(), theirs.begin(), theirs.end());
  if (known ? left == ours.end() || right == theirs.end() : !passes_over_another(dependency))
    return std::nullopt;
  return release_finding(
      load, dependency, known ? Severity::error : Severity::warning,
      fmt::format("{}{} is loaded with {}, {}: the two work only as a pair, and calls fail "
                  "although every symbol is found",
                  user.path, user.release.empty() ? "" : " (" + user.release + ")",
                  describe_copy(dependency),
                  known ? "of another release" : "not with the copy that came with it"));
}

std::optional<Finding> judge_installed_release(const Load& load, const Dependency& dependency) {
  if (load.python.environment == nullptr) return std::nullopt;
  const Binary& copy = *dependency.found;
  const std::string& package = load.python.package;
  const Requirement* asked =
      load.root->owner ? load.root->owner->requirement_on(*dependency.cuda.library) : nullptr;
  for (const Distribution* lost : copy.overwritten) {
    if (lost != copy.owner && (asked == nullptr || asked->name != lost->name)) continue;
    return release_finding(
        load, dependency, Severity::warning,
        fmt::format("{} gets {}, which is no longer the file that {} {} installed{}: it fails if "
                    "that is another release",
                    package, copy.path, lost->name, lost->version,
                    lost != copy.owner ? ", but that of " + copy.owner->name : ""));
  }
  const bool is_asked = asked != nullptr && !asked->version.empty();
  const std::string wanted = is_asked                 ? asked->version
                             : dependency.passed_over ? dependency.passed_over->release
                                                      : "";
  if (!copy.release.empty() && minor_release(copy.release) < minor_release(wanted)) {
    // Frameworks check the version of cuDNN, and refuse an older one.
    const bool refused = is_asked && dependency.cuda.is("cudnn");
    return release_finding(
        load, dependency, refused ? Severity::error : Severity::warning,
        fmt::format("{} gets {}, which is older than the {} that {}: {}", package,
                    describe_copy(dependency), wanted,
                    is_asked ? "it asks for" : "is installed for it",
                    refused ? "it is refused at first use" : "what needs the newer one fails"));
  }
  if (!passes_over_another(dependency) || dependency.route == Route::python_code)
    return std::nullopt;
  return release_finding(load, dependency, Severity::note,
                         fmt::format("{} gets {}, and not {}", package, describe_copy(dependency),
                                     dependency.passed_over->path));
}

}  // namespace

void judge_library_releases(const Inventory& inventory, Findings& findings) {
  std::map<std::pair<std::string, std::string>, Finding> worst;
  for_each_dependency(inventory, [&](const Load& load, const Dependency& dependency) {
    if (dependency.cuda.library == nullptr || dependency.found == nullptr) return;
    for (const std::optional<Finding>& finding :
         {judge_parts(load, dependency), judge_installed_release(load, dependency)}) {
      if (!finding) continue;
      Finding& known =
          worst.try_emplace({dependency.name, dependency.found->path}, *finding).first->second;
      if (finding->severity > known.severity) known = *finding;
    }
  });
  // A symbol that the library lacks has shown the same cause already.
  Findings releases;
  for (const auto& [key, finding] : worst) releases.add(finding);
  findings.append(releases);
}

}  // namespace cuda_doctor::binaries
