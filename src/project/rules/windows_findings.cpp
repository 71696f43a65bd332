#include <fmt/format.h>

#include <algorithm>

#include "project/rules/layout_findings.h"
#include "project/rules/project_rules.h"

namespace cuda_doctor {
namespace {

Finding windows_finding(const SideDifference& difference, const WindowsDifference& found,
                        const WindowsFacts& facts) {
  Finding finding = side_difference_finding(difference, {});
  finding.rule = Rule::kLayoutNotPortable;
  finding.severity = std::min(finding.severity, Severity::warning);
  finding.message = fmt::format("On {}-bit Windows, {}", facts.bits, finding.message);
  finding.evidence["target"] = facts.bits == 32 ? "windows-x86" : "windows";
  if (!found.cause.empty()) name_cause(finding, "construct", found.cause);
  const std::string model = fmt::format(
      "clang {}'s model of MSVC and of device code; no MSVC was run", facts.clang_version);
  finding.evidence["model"] = model;
  finding.details.push_back("by:    " + model);
  finding.fixes = found.fixes;
  if (finding.fixes.empty())
    finding.fixes = {{"Pass the data in a struct of your own without bases."}};
  return finding;
}

}  // namespace

void judge_for_windows(const Project& project, Findings& findings) {
  const auto differs = [](const ProjectUnit& unit) {
    return !unit.scan.windows.differences.empty();
  };
  if (std::ranges::none_of(project, differs)) return;
  // With the layouts on Windows in place of its own, the project is judged as for any mismatch.
  Project on_windows = project;
  for (ProjectUnit& unit : on_windows) {
    unit.scan.types.clear();
    for (const WindowsDifference& difference : unit.scan.windows.differences)
      unit.scan.types.push_back(difference.type);
  }
  for (const SideDifference& difference : side_differences(on_windows)) {
    const UnitScan& scan = difference.unit->scan;
    findings.add(windows_finding(
        difference, scan.windows.differences[difference.type - scan.types.data()], scan.windows));
  }
}

}  // namespace cuda_doctor
