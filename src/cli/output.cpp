#include "cli/output.h"

#include <algorithm>

namespace cuda_doctor {

void add_output_options(CLI::App& command, OutputOptions& options) {
  command.add_option("--format", options.format, "Format of the report");
}

void prepare_output(OutputOptions& /*options*/) {}

int deliver(Report report, const OutputOptions& /*options*/) {
  std::ranges::stable_sort(report.findings, std::greater(), &Finding::severity);
  const bool failed = !report.findings.empty() && report.findings[0].severity == Severity::error;
  const bool complete = report.not_checked.empty();
  Json json = {{"schema_version", 1},
               {"status", failed ? "findings" : complete ? "clean" : "incomplete"},
               {"environment", report.environment},
               {"summary", report.summary},
               {"probes", report.probes},
               {"findings", report.findings},
               {"not_checked", report.not_checked}};
  json.update(report.sections);
  std::puts(dump_json(json, 2).c_str());
  return failed ? 1 : complete ? 0 : 3;
}

}  // namespace cuda_doctor
