#include "report/formats.h"

#include <re2/re2.h>

#include "report/json_format.h"

namespace cuda_doctor {

const std::vector<std::string>& format_names() {
  static const std::vector<std::string> names = {"text",  "json",  "markdown",
                                                 "sarif", "junit", "github"};
  return names;
}

std::optional<std::string> format_of_file(const fs::path& file) {
  const fs::path extension = file.extension();
  if (extension == ".sarif" || file.string().ends_with(".sarif.json")) return "sarif";
  if (extension == ".json") return "json";
  if (extension == ".md") return "markdown";
  if (extension == ".xml") return "junit";
  if (extension == ".txt") return "text";
  return std::nullopt;
}

bool is_rendered_report(std::string_view opening) {
  static const RE2 kOpening(
      R"re(^(?:\xEF\xBB\xBF)?(?:)re"
      R"re(\{\s*"schema_version": ?\d+,\s*"version": ?"[^"]*",\s*"command":|)re"
      R"re(\{\s*"\$schema":[^{]*\{\s*"tool": ?\{\s*"driver": ?\{\s*"name": ?"cuda-doctor"|)re"
      R"re(<\?xml[^>]*>\s*<testsuites name="cuda-doctor"|)re"
      R"re(## cuda-doctor \w*\s+\*\*|)re"
      R"re(::(?:error|warning|notice) (?:file=[^:]*,)?title=(?:[a-z\d]+(?:-[a-z\d]+)+|not checked)::|)re"
      R"re((?:cuda-doctor: )?(?:(?:Failed:|Found|Passed with) \d+ (?:error|warning|note)|)re"
      R"re(Incomplete: \d+ item|No (?:new )?problems found|Cause unknown: the log|)re"
      R"re((?:No|\d+) differences?[.;])))re",
      RE2::Latin1);
  return RE2::PartialMatch(opening, kOpening);
}

std::string render(const Report& report, std::string_view format, const RenderOptions& options) {
  if (format == "text") return render_text(report, options.text);
  Report shown = options.redact ? redacted(report, *options.redact) : report;
  if (format == "json") return json_document(report_to_json(shown));
  if (format == "markdown") return render_markdown(shown);
  // An annotation has to name the repository's file exactly, whatever it is called.
  for (std::size_t i = 0; i < shown.findings.size(); ++i) {
    shown.findings[i].repository_file = report.findings[i].repository_file;
  }
  if (format == "sarif") return render_sarif(shown);
  return format == "junit" ? render_junit(shown) : render_github(shown);
}

}  // namespace cuda_doctor
