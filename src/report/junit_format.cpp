#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "report/anchors.h"
#include "report/formats.h"
#include "report/wording.h"
#include "util/printable.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

std::string xml_text(std::string_view text) {
  std::string escaped = replace_all(printable_lines(text), "&", "&amp;");
  return replace_all(replace_all(escaped, "<", "&lt;"), ">", "&gt;");
}

std::string xml_attribute(std::string_view name, std::string_view value) {
  return fmt::format(R"( {}="{}")", name,
                     replace_all(replace_all(xml_text(value), "\"", "&quot;"), "\n", "&#10;"));
}

class JunitCases {
 public:
  void add(std::string_view group, std::string name, std::string_view attributes,
           std::string_view body) {
    // GitLab shows only one of the cases that share a class and a name.
    const int occurrence = ++occurrences_[fmt::format("{}\n{}", group, name)];
    if (occurrence > 1) name += fmt::format(" #{}", occurrence);
    text_ += fmt::format("    <testcase{}{}{}>\n      {}\n    </testcase>\n",
                         xml_attribute("classname", fmt::format("cuda-doctor.{}", group)),
                         xml_attribute("name", name), attributes, body);
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::map<std::string, int> occurrences_;
};

std::string junit_output(std::string_view text) {
  return fmt::format("<system-out>{}</system-out>", xml_text(text));
}

void add_junit_finding(const Finding& finding, bool fails, JunitCases& cases) {
  std::string name = finding.subject.empty() ? finding.message : finding.subject;
  std::string place;
  if (finding.location) {
    const Location location{annotated_file(finding), finding.location->line};
    name += fmt::format(" ({})", place_of(location));
    place = xml_attribute("file", location.file);
    if (location.line > 0) place += xml_attribute("line", std::to_string(location.line));
  }
  const std::string_view severity = to_string(finding.severity);
  const std::string text = finding_as_plain_text(finding);
  const std::string body =
      fails ? fmt::format("<failure{}{}>{}</failure>", xml_attribute("type", severity),
                          xml_attribute("message", finding.message), xml_text(text))
            : junit_output(fmt::format("{}: {}", severity, text));
  cases.add(finding.rule.text(), name, place, body);
}

}  // namespace

std::string render_junit(const Report& report) {
  JunitCases cases;
  std::size_t failures = 0;
  for (const Finding& finding : report.findings) {
    const bool fails = reaches_fail_on(finding, report);
    failures += fails ? 1 : 0;
    add_junit_finding(finding, fails, cases);
  }
  for (const auto& [what, why] : report.not_checked) {
    // GitLab shows the element's text, and others its message.
    cases.add("not-checked", what, "",
              fmt::format("<error{}>{}</error>", xml_attribute("message", why), xml_text(why)));
  }
  // Some CI services take a file without a test case for a broken run.
  if (cases.text().empty()) {
    cases.add("verdict", report.command, "", junit_output(verdict_of(report)));
  }
  const std::string counts =
      fmt::format(R"(name="cuda-doctor" tests="{}" failures="{}" errors="{}")",
                  std::max<std::size_t>(1, report.findings.size() + report.not_checked.size()),
                  failures, report.not_checked.size());
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites {0}>
  <testsuite {0} skipped="0">
{1}    {2}
  </testsuite>
</testsuites>
)",
                     counts, cases.text(), junit_output(verdict_of(report)));
}

}  // namespace cuda_doctor
