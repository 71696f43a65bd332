#include "project/rules/cause_words.h"

#include <fmt/format.h>

#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {

std::string shown_place(const Location& location) {
  return fmt::format("{}:{}", display_path(location.file), location.line);
}

void name_cause(Finding& finding, const std::string& kind, const std::string& text) {
  finding.evidence["cause"] = {{"kind", kind}, {"text", text}};
  finding.details.push_back("cause: " + text);
}

void name_directive(Finding& finding, const std::string& kind, const Directive& directive) {
  name_cause(
      finding, kind,
      fmt::format("{} at {}", abbreviate(directive.text, 120), shown_place(directive.location)));
  finding.evidence["cause"]["location"] =
      Location{display_path(directive.location.file), directive.location.line};
}

bool explain_by_flags(Finding& finding, const LayoutCause& cause) {
  const bool drops = !cause.flags_to_drop.empty();
  if (!drops && cause.flags_to_add.empty()) return false;
  const std::string flags = shell_join(drops ? cause.flags_to_drop : cause.flags_to_add);
  const std::string file = display_path(cause.changed_file);
  name_cause(finding, "flag",
             fmt::format("{} is built {} {}", file, drops ? "with" : "without", flags));
  finding.fixes.push_back(
      {fmt::format("Build {} {} {}.", file, drops ? "without" : "with", flags), true});
  return true;
}

}  // namespace cuda_doctor
