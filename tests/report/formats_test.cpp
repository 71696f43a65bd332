#include "report/formats.h"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "report/anchors.h"
#include "report/json_format.h"
#include "report/merge.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

Report report_saying(const std::string& text) {
  const Finding finding{.rule = Rule::kLayoutMismatch,
                        .subject = text,
                        .message = text,
                        .location = Location{text, 3},
                        .evidence = {{"flags", Json::array({text})}},
                        .details = {text},
                        .fixes = {{text, true, text}},
                        .reproduce = {text},
                        .probe_source = text};
  return {.command = "check",
          .environment = {.os = text},
          .findings = {finding},
          .not_checked = {{text, text}},
          .summary = {.files = 2},
          .tables = {{text, {text}, {{text, text}, {}}, text}},
          .shard = Shard{1, 2},
          .silenced = {{finding, "ignore"}}};
}

void render_everywhere(Report report) {
  anchor_findings(report);
  for (const std::string& format : format_names()) {
    const std::string text =
        render(report, format, {.text = {.verbose = true}, .redact = Identity()});
    RC_ASSERT(std::ranges::none_of(text, [](unsigned char c) { return c < ' ' && c != '\n'; }));
  }
}

}  // namespace

TEST_CASE("any bytes can be shown in any format, with no control character") {
  CHECK(rc::check([](const std::string& text) { render_everywhere(report_saying(text)); }));
}

TEST_CASE("a saved report opens as it was written") {
  CHECK(rc::check([](const std::string& text) {
    const std::string saved = render(report_saying(text), "json", {});
    RC_ASSERT(render(parse_report(saved), "json", {}) == saved);
  }));
}

TEST_CASE("a report with any field of the wrong type is refused or shown") {
  const Json whole = report_to_json(report_saying("text"));
  std::vector<Json::json_pointer> fields;
  const Json leaves = whole.flatten();
  for (const auto& leaf : leaves.items()) {
    for (Json::json_pointer path(leaf.key()); !path.empty(); path.pop_back())
      fields.push_back(path);
  }
  const std::vector<Json> values = {nullptr, -1, 1e99, "x", true, Json::array(), Json::object()};
  CHECK(rc::check([&] {
    Json damaged = whole;
    damaged[fields[*rc::gen::inRange<std::size_t>(0, fields.size())]] =
        values[*rc::gen::inRange<std::size_t>(0, values.size())];
    std::vector<Report> reports;
    try {
      reports = distinct_reports({parse_report(dump_json(damaged))});
    } catch (const Error& error) {
      RC_ASSERT(!std::string_view(error.what()).starts_with("[json"));
      return;
    }
    render_everywhere(merge_reports(reports));
  }));
}

}  // namespace cuda_doctor
