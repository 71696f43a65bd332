#include "report/report.h"

#include <algorithm>

namespace cuda_doctor {

Report report_of(std::string command, const Findings& findings) {
  return {.command = std::move(command),
          .findings = findings.list(),
          .not_checked = findings.gaps(),
          .summary = findings.counts,
          .secrets = findings.secrets};
}

std::string_view to_string(Status status) {
  if (status == Status::clean) return "clean";
  return status == Status::findings ? "findings" : "incomplete";
}

std::optional<Severity> parse_fail_on(std::string_view name) {
  return name == "never" ? std::nullopt : std::optional(parse_severity(name));
}

bool reaches_fail_on(const Finding& finding, const Report& report) {
  return report.fail_on && finding.severity >= *report.fail_on;
}

Status status_of(const Report& report) {
  const auto fails = [&](const Finding& finding) { return reaches_fail_on(finding, report); };
  if (std::ranges::any_of(report.findings, fails)) return Status::findings;
  return report.not_checked.empty() ? Status::clean : Status::incomplete;
}

}  // namespace cuda_doctor
