#include "logs/run.h"

#include "logs/gather/log_file.h"
#include "logs/rules/verdict.h"

namespace cuda_doctor::logs {
namespace {

NotChecked unknown_failure(const Event& error, const std::string& path) {
  std::string text;
  for (const QuotedLine& line : error.lines) text += "\n" + line.text;
  return {fmt::format("{}:{}", path == "-" ? "<stdin>" : path, error.number()),
          "no rule knows this failure; its first real error is:" + text};
}

}  // namespace

Report explain(const std::string& path) {
  const Digest digest = scan_file(path);
  const Verdict verdict = judge(digest);

  Findings findings;
  for (const Finding& finding : verdict.findings) findings.add(finding);
  if (verdict.unknown) findings.add_gap(unknown_failure(*verdict.unknown, path));
  findings.counts = {.lines = digest.lines, .error_lines = digest.failure_lines};
  findings.secrets = digest.secrets;

  Report report = report_of("explain", findings);
  if (digest.stopped_at > 0) report.sections["searched_to_line"] = digest.stopped_at;
  return report;
}

}  // namespace cuda_doctor::logs
