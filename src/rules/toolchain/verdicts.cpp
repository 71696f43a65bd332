#include "rules/toolchain/verdicts.h"

#include <fmt/format.h>

#include <algorithm>

namespace cuda_doctor {

void Verdicts::add(Finding finding, const std::string& scope) {
  if (said_.emplace(finding.rule, finding.subject, finding.severity, scope).second) {
    findings_.push_back(std::move(finding));
  }
}

void Verdicts::add(const NotChecked& gap) {
  if (std::ranges::count(gaps_, gap) == 0) gaps_.push_back(gap);
}

void Verdicts::add_to(Report& report) const {
  const std::ptrdiff_t from_sources = std::ssize(report.findings);
  for (const Finding& finding : findings_) {
    const auto repeats = [&](const Finding& old) {
      return old.rule == finding.rule && old.subject == finding.subject &&
             old.severity >= finding.severity;
    };
    if (std::none_of(report.findings.begin(), report.findings.begin() + from_sources, repeats)) {
      report.findings.push_back(finding);
    }
  }
  report.not_checked.insert(report.not_checked.end(), gaps_.begin(), gaps_.end());
}

std::string describe_target(const TargetFacts& target) {
  return fmt::format("CUDA {} with {} for {}", target.toolkit.version, target.compiler.name,
                     target.arch);
}

void attach_target(Finding& finding, const TargetFacts& target,
                   const std::vector<std::string>& flags) {
  finding.evidence["toolkit"] = target.toolkit.version;
  finding.evidence["host_compiler"] = target.compiler.name;
  finding.evidence["arch"] = target.arch;
  finding.evidence["flags"] = flags;
  std::vector<std::string>& command = finding.reproduce;
  command = {"cuda-doctor", "check", "--nvcc", target.toolkit.nvcc, "--arch", target.arch};
  if (!target.compiler.requested.empty() && !target.compiler.path.empty()) {
    command.insert(command.end(), {"--host-compiler", target.compiler.path});
  }
  if (!flags.empty()) command.emplace_back("--");
  command.insert(command.end(), flags.begin(), flags.end());
}

}  // namespace cuda_doctor
