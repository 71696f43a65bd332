#include "logs/rules/finding.h"

#include <fmt/format.h>

#include <algorithm>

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
  const auto is_known = [&](const std::string& name) { return prose.contains(name); };
  std::vector<Fix> fixes;
  for (const FixTemplate& fix : signature.fixes) {
    if (!std::ranges::all_of(fix.when, is_known) || std::ranges::any_of(fix.unless, is_known))
      continue;
    if (const auto summary = fill(fix.summary, prose)) {
      fixes.push_back({*summary, false, fill(fix.code, code).value_or("")});
    }
  }
  return fixes;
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

std::optional<Location> place_of(const Event& event) {
  Values values = event.values;
  look_up(catalog().tables, "", values);
  const auto file = values.find("source_file");
  const auto line = values.find("source_line");
  if (file == values.end() || line == values.end()) return std::nullopt;
  return Location{file->second, std::stoi(line->second)};
}

Values values_of(const Event& event) {
  Values values = event.values;
  const std::string around = event.surroundings.empty() ? values["text"] : event.surroundings;
  look_up(catalog().tables, around, values);
  look_up(event.signature->tables, around, values);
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

Fix way_to_settle(const Event& cause) {
  const Signature& signature = *cause.signature;
  const std::string command =
      fill(signature.settle, presentable(values_of(cause), cause.values, true)).value_or("");
  if (!command.empty()) {
    return {"The log alone does not settle the cause. Run this where it failed:", false, command};
  }
  return {"The log alone does not settle the cause. The rule's page says how to confirm it:", false,
          fmt::format("cuda-doctor rules {}", signature.rule)};
}

Finding describe(const Event& cause, const std::vector<const Event*>& folded) {
  const Signature& signature = *cause.signature;
  const Values values = values_of(cause);
  Values prose = presentable(values, cause.values, false);

  Finding finding{.rule = signature.rule,
                  .subject = fill(signature.subject, prose).value_or(""),
                  .message = fill(signature.message, prose).value_or(cause.lines.front().text),
                  .location = place_of(cause),
                  .fixes = fixes_of(signature, prose, presentable(values, cause.values, true))};
  finding.evidence["confidence"] = cause.strength == Strength::certain ? "certain" : "likely";
  quote(cause, folded, finding);
  // These are pieces of commands, not facts from the log.
  std::erase_if(prose, [](const auto& value) { return value.first.starts_with('_'); });
  finding.evidence["values"] = prose;
  return finding;
}

}  // namespace cuda_doctor::logs
