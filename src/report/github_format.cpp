#include <fmt/format.h>

#include "report/anchors.h"
#include "report/formats.h"
#include "report/wording.h"
#include "util/printable.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

std::string workflow_data(std::string_view text) {
  return replace_all(replace_all(printable_lines(text), "%", "%25"), "\n", "%0A");
}

std::string workflow_property(std::string_view text) {
  return replace_all(replace_all(workflow_data(text), ":", "%3A"), ",", "%2C");
}

std::string annotation(const Finding& finding) {
  std::string place;
  if (finding.location) {
    place = fmt::format("file={},", workflow_property(annotated_file(finding)));
    if (finding.location->line > 0) place += fmt::format("line={},", finding.location->line);
  }
  return fmt::format("::{} {}title={}::{}\n",
                     finding.severity == Severity::note ? "notice" : to_string(finding.severity),
                     place, workflow_property(finding.rule.text()),
                     workflow_data(finding_as_plain_text(finding)));
}

}  // namespace

std::string render_github(const Report& report) {
  std::string text;
  for (const Finding& finding : report.findings) text += annotation(finding);
  for (const auto& [what, why] : report.not_checked) {
    text += fmt::format("::warning title=not checked::{}: {}\n", workflow_data(what),
                        workflow_data(why));
  }
  return text + fmt::format("cuda-doctor: {}\n", verdict_of(report));
}

}  // namespace cuda_doctor
