#include "collect/log/diagnose.h"

#include "collect/log/scan.h"
#include "rules/log_rules.h"

namespace cuda_doctor {

OutputDiagnosis diagnose_output(std::string_view output) {
  if (output.empty()) return {};
  logs::Verdict verdict = logs::judge(logs::scan(output));
  OutputDiagnosis diagnosis;
  if (!verdict.findings.empty() && verdict.findings.front().severity == Severity::error) {
    diagnosis.cause = std::move(verdict.findings.front());
  }
  if (verdict.first_error) diagnosis.first_error = verdict.first_error->lines.front().text;
  return diagnosis;
}

}  // namespace cuda_doctor
