#include "logs/rules/finding.h"

#include <fmt/format.h>

#include "logs/rules/values.h"
#include "util/text.h"

namespace cuda_doctor::logs {
namespace {

constexpr std::size_t kLongestValue = 200;
constexpr std::size_t kFoldedLinesShown = 5;
constexpr std::size_t kFoldedLineWidth = 140;

// Text from the log is cut short, and quoted where it goes into something to paste.
Values presentable(Values values, const Values& from_log, bool for_pasting) {
  for (auto& [name, value] : values) {
    if (!from_log.contains(name)) continue;
    value = abbreviate(value, kLongestValue);
    if (for_pasting) value = shell_join({value});
  }
  return values;
}

std::vector<Fix> fixes_of(const Signature& signature, const Values& prose, const Values& code) {
  std::vector<Fix> fixes;
  for (const FixTemplate& fix : signature.fixes) {
    if ((!fix.when.empty() && !prose.contains(fix.when)) || prose.contains(fix.unless)) continue;
    if (const auto summary = fill(fix.summary, prose)) {
      fixes.push_back({*summary, false, fill(fix.code, code).value_or("")});
    }
  }
  return fixes;
}

std::optional<Location> source_location(const Values& values) {
  const auto file = values.find("source_file");
  const auto line = values.find("source_line");
  if (file == values.end() || line == values.end()) return std::nullopt;
  return Location{file->second, std::stoi(line->second)};
}

Json line_as_json(const QuotedLine& line) {
  return {{"line", line.number}, {"text", line.text}};
}

void quote(const Event& cause, const std::vector<const Event*>& folded, Finding& finding) {
  for (const QuotedLine& line : cause.lines) {
    finding.evidence["lines"].push_back(line_as_json(line));
    finding.details.push_back(fmt::format("{:>6} | {}", line.number, line.text));
  }
  finding.evidence["follow_on"] = Json::array();
  if (!folded.empty()) finding.details.emplace_back("Errors that go with it:");
  for (std::size_t i = 0; i < folded.size(); ++i) {
    const QuotedLine& line = folded[i]->lines.front();
    finding.evidence["follow_on"].push_back(line_as_json(line));
    if (i >= kFoldedLinesShown) continue;
    finding.details.push_back(
        fmt::format("{:>6} | {}", line.number, abbreviate(line.text, kFoldedLineWidth)));
  }
  if (folded.size() > kFoldedLinesShown) {
    finding.details.push_back(
        fmt::format("       and more, from line {} on", folded[kFoldedLinesShown]->number()));
  }
}

}  // namespace

Values values_of(const Event& event) {
  Values values = event.values;
  look_up(catalog().tables, event.surroundings, values);
  look_up(event.signature->tables, event.surroundings, values);
  values.erase("text");
  if (const auto symbol = values.find("symbol"); symbol != values.end()) {
    symbol->second = demangle(symbol->second);
  }
  for (auto& [name, value] : values) {
    // ptxas gives sizes in hexadecimal.
    std::uint64_t number = 0;
    if (RE2::FullMatch(value, compiled("0x([0-9a-f]+)"), RE2::Hex(&number)))
      value = std::to_string(number);
  }
  return values;
}

Finding describe(const Event& cause, const std::vector<const Event*>& folded) {
  const Signature& signature = *cause.signature;
  const Values values = values_of(cause);
  const Values prose = presentable(values, cause.values, false);
  Finding finding{.rule = signature.rule,
                  .subject = fill(signature.subject, prose).value_or(""),
                  .message = fill(signature.message, prose).value_or(cause.lines.front().text),
                  .location = source_location(prose),
                  .fixes = fixes_of(signature, prose, presentable(values, cause.values, true))};
  finding.evidence["confidence"] = cause.strength == Strength::certain ? "certain" : "likely";
  quote(cause, folded, finding);
  finding.evidence["values"] = prose;
  return finding;
}

}  // namespace cuda_doctor::logs
