#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "binary/symbol_names.h"
#include "cuda/known_libraries.h"
#include "inspect/rules/families.h"
#include "inspect/rules/install_advice.h"
#include "inspect/rules/version_text.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

std::vector<int> glibc_release(std::string_view version) {
  if (version == "GLIBC_ABI_DT_RELR") return {2, 36};
  return version.starts_with("GLIBC_") ? version_numbers(version.substr(6)) : std::vector<int>();
}

std::vector<std::string> lines_on_symbols(const Module& user,
                                          const std::vector<std::string>& versions) {
  std::vector<std::string> symbols;
  for (const Import& import : user.imports) {
    if (std::ranges::count(versions, import.version) > 0)
      symbols.push_back(abbreviate(function_name(import.name), 80));
  }
  return symbols.empty() ? symbols : std::vector{"for " + list_some(symbols, 6)};
}

std::vector<Fix> version_fixes(RuleId rule, const Load& load, const Dependency& dependency) {
  const Distribution* owner = dependency.needed_by->owner;
  if (rule == Rule::kCudaLibraryVersionMismatch) return right_copy_fixes(load, dependency);
  const Distribution* provider = dependency.found->owner;
  if (rule == Rule::kLibstdcxxTooOld && provider && provider->installer == Installer::conda) {
    return {install_fix("Update the environment's C++ library", *provider,
                        {"--update-specs", provider->name})};
  }
  if (owner != nullptr) return {rebuild_package_fix(*owner)};
  if (rule == Rule::kGlibcTooOld)
    return {
        {"Build it on this distribution or an older one, or run it in a container of a newer one"}};
  if (rule == Rule::kLibstdcxxTooOld)
    return {{"Load the libstdc++ of the compiler that built it, or build with an older gcc"}};
  return {{fmt::format(
      "Install the release of {} that it was linked against, or rebuild against this one",
      dependency.name)}};
}

void judge_needed_versions(const Load& load, const Dependency& dependency, Findings& findings) {
  const Binary& user = *dependency.needed_by;
  const auto wanted = user.module().needed_versions.find(dependency.name);
  if (dependency.found == nullptr || wanted == user.module().needed_versions.end()) return;
  std::vector<std::string> missing = wanted->second;
  std::erase_if(missing, [&](const std::string& name) {
    return dependency.found->module().accepts_version(name);
  });
  if (missing.empty()) return;
  const RuleId rule = is_glibc_library(dependency.name)          ? Rule::kGlibcTooOld
                      : dependency.name.starts_with("libstdc++") ? Rule::kLibstdcxxTooOld
                      : dependency.found->nvidia                 ? Rule::kCudaLibraryVersionMismatch
                                                                 : Rule::kUndefinedSymbol;
  // A package is meant for other machines, which may have a newer one.
  const bool conditional = (user.package && !dependency.found->package) || load.python.on_demand;
  findings.add({.rule = rule,
                .severity = load.python.is_spare ||
                                    (dependency.found->nvidia && load.merely_wraps(dependency))
                                ? Severity::note
                            : conditional ? Severity::warning
                                          : Severity::error,
                .subject = dependency.name,
                .message = fmt::format("{} needs version {}, which {}{} does not have", user.path,
                                       list_some(missing), describe_copy(dependency),
                                       dependency.found->package ? "" : " on this machine"),
                .location = Location{load.root->file},
                .evidence = {{"file", user.path},
                             {"library", dependency.found->path},
                             {"missing_versions", missing}},
                .details = lines_on_symbols(user.module(), missing),
                .fixes = version_fixes(rule, load, dependency)});
}

void judge_wheel_tag(const Binary& binary, Release promised, Findings& findings) {
  std::vector<std::string> newer;
  for (const auto& [library, versions] : binary.module().needed_versions) {
    for (const std::string& version : versions) {
      const std::vector<int> release = glibc_release(version);
      if (release.size() > 1 && Release{release[0], release[1]} > promised)
        newer.push_back(version);
    }
  }
  if (newer.empty()) return;
  const std::vector<int> needed = glibc_release(std::ranges::max(newer, {}, glibc_release));
  findings.add({.rule = Rule::kGlibcTooOld,
                .subject = binary.path,
                .message = fmt::format("{} needs glibc {}, and its wheel's tag promises {}: pip "
                                       "installs it where it cannot be loaded",
                                       binary.path, fmt::join(needed, "."), promised.text()),
                .location = Location{binary.file},
                .evidence = {{"file", binary.path},
                             {"promised", promised.text()},
                             {"missing_versions", newer}},
                .details = lines_on_symbols(binary.module(), newer),
                .fixes = {{fmt::format("Build it in a container with glibc {}", promised.text())},
                          {"Or give the wheel the tag that is true", false,
                           shell_join({"python", "-m", "wheel", "tags", "--platform-tag",
                                       fmt::format("manylinux_{}_{}_{}", needed[0], needed[1],
                                                   binary.module().machine),
                                       binary.file})}}});
}

}  // namespace

void judge_symbol_versions(const Inventory& inventory, Findings& findings) {
  for (const Binary* binary : given_binaries(inventory)) {
    if (binary->package && binary->package->glibc)
      judge_wheel_tag(*binary, *binary->package->glibc, findings);
  }
  for_each_dependency(inventory, [&](const Load& load, const Dependency& dependency) {
    judge_needed_versions(load, dependency, findings);
  });
}

}  // namespace cuda_doctor::binaries
