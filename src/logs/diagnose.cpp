#include "logs/diagnose.h"

#include "logs/gather/scan.h"
#include "logs/rules/finding.h"
#include "logs/rules/verdict.h"

namespace cuda_doctor {

OutputDiagnosis diagnose_output(std::string_view output) {
  if (output.empty()) return {};
  logs::Verdict verdict = logs::judge(logs::scan(output));
  OutputDiagnosis diagnosis;
  if (verdict.root) {
    diagnosis.cause = std::move(verdict.findings.front());
    diagnosis.header_may_be_generated = diagnosis.cause->rule == Rule::kMissingHeader &&
                                        !logs::values_of(*verdict.root).contains("package");
  }
  if (verdict.first_error) diagnosis.first_error = verdict.first_error->lines.front().text;
  return diagnosis;
}

}  // namespace cuda_doctor
