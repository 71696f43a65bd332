#include "logs/diagnose.h"

#include "logs/gather/scan.h"
#include "logs/rules/cause.h"
#include "logs/rules/finding.h"
#include "logs/rules/verdict.h"

namespace cuda_doctor {
namespace {

CompilerError compiler_error(const logs::Event& event, bool is_root) {
  CompilerError error{.text = event.lines.front().text, .place = logs::place_of(event)};
  if (!event.signature) return error;
  error.is_guess = !is_root && event.strength != logs::Strength::certain;
  logs::Values values = logs::values_of(event);
  error.cause = logs::describe(event, {});
  error.is_own_fault = !event.instance().empty();
  error.header = values["header"];
  error.header_is_known = values.contains("package") || values.contains("replacement");
  error.successor = values["successor"];
  return error;
}

}  // namespace

OutputDiagnosis diagnose_output(std::string_view output) {
  if (output.empty()) return {};
  logs::Verdict verdict = logs::judge(logs::scan(output));
  OutputDiagnosis diagnosis;
  if (verdict.root) diagnosis.cause = std::move(verdict.findings.front());
  if (verdict.first_error) diagnosis.first_error = verdict.first_error->lines.front().text;
  return diagnosis;
}

std::vector<CompilerError> diagnose_errors(std::string_view output) {
  const logs::Digest digest = logs::scan(output, logs::Detail::every_error);
  const logs::Event* const root = logs::root_cause(digest);
  std::vector<CompilerError> errors;
  if (root) errors.push_back(compiler_error(*root, true));
  for (const logs::Event& event : digest.events) {
    if (&event == root || event.is_aside() || !logs::is_build_error(event.kind)) continue;
    errors.push_back(compiler_error(event, false));
  }
  return errors;
}

}  // namespace cuda_doctor
