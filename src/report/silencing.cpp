#include "report/silencing.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

#include "finding/rule_pages.h"
#include "report/anchors.h"
#include "report/sources.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using SourceLines = std::vector<std::string_view>;

// The rules in `// cuda-doctor: ignore RULE, RULE any reason`.
std::vector<RuleId> rules_in_comment(std::string_view line) {
  static const RE2 kMarker(R"((?://|/\*|^\s*\*).*?cuda-doctor\s*:\s*(.*))", RE2::Latin1);
  static const RE2 kRules(R"(^ignore[\s=:(\[]+([\w-]+(?:\s*,\s*\w+-[\w-]+)*))", RE2::Latin1);
  std::string instruction;
  std::string list;
  if (!RE2::PartialMatch(line, kMarker, &instruction)) return {};
  if (!RE2::PartialMatch(instruction, kRules, &list)) {
    const std::string verb = instruction.substr(0, instruction.find(' '));
    if (!closest_word(verb, {"ignore", "disable", "allow", "suppress"})) return {};
    throw Error("write this comment as `cuda-doctor: ignore RULE`");
  }
  std::vector<RuleId> rules;
  for (const std::string& id : split(list, ',')) rules.emplace_back(rule_page(trim(id)).id);
  return rules;
}

// Whether a comment on line `index`, or in the comments just above it, names the finding's rule.
bool commented_at(const SourceLines& lines, std::size_t index, const Finding& finding) {
  static const RE2 kPreamble(R"(\s*(?://|/\*|\*[\s/]|\*$|template\s*<[^{;]*$|#\s*pragma).*)",
                             RE2::Latin1);
  while (true) {
    try {
      if (std::ranges::count(rules_in_comment(lines[index]), finding.rule) > 0) return true;
    } catch (const Error& error) {
      throw Error("{}:{}: {}", finding.location->file, index + 1, error.what());
    }
    if (index == 0 || !RE2::FullMatch(lines[--index], kPreamble)) return false;
  }
}

bool silenced_by_comment(const Finding& finding, SourceFiles& sources) {
  if (!finding.location || finding.location->line < 1) return false;
  const SourceLines& lines = sources.lines(finding.location->file);
  std::size_t index = finding.location->line - 1;
  if (index >= lines.size()) return false;
  if (commented_at(lines, index, finding)) return true;
  // The finding may point at a member, while the comment is on its type.
  const std::string name = unqualified_name(finding.subject);
  if (name.empty()) return false;
  const RE2 declaration(
      R"(\b(?:struct|class|union|enum)\b[^;{:]*\b)" + RE2::QuoteMeta(name) + "\\b", RE2::Latin1);
  for (std::ptrdiff_t depth = 0, outermost = 0; index-- > 0;) {
    const std::string_view line = lines[index];
    const std::ptrdiff_t opened = std::ranges::count(line, '{') - std::ranges::count(line, '}');
    depth -= opened;
    outermost = std::min(outermost, depth);
    const bool encloses = depth < 0 && depth == outermost && (opened > 0 || !contains(line, ";"));
    if (encloses && RE2::PartialMatch(line, declaration))
      return commented_at(lines, index, finding);
  }
  return false;
}

void move_to_silenced(Report& report, const std::vector<bool>& chosen, const char* by) {
  std::vector<Finding> kept;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (chosen[i]) {
      report.silenced.push_back({std::move(report.findings[i]), by});
    } else {
      kept.push_back(std::move(report.findings[i]));
    }
  }
  report.findings = std::move(kept);
}

template <class Covers>
void silence_if(Report& report, const char* by, Covers covers) {
  std::vector<bool> chosen(report.findings.size());
  std::transform(report.findings.begin(), report.findings.end(), chosen.begin(), covers);
  move_to_silenced(report, chosen, by);
}

void restore_baseline_findings(Report& report) {
  const auto by_baseline = [](const SilencedFinding& each) { return each.by == "baseline"; };
  for (const SilencedFinding& each : report.silenced) {
    if (by_baseline(each)) report.findings.push_back(each.finding);
  }
  std::erase_if(report.silenced, by_baseline);
}

}  // namespace

std::vector<bool> seen_before(const std::vector<Finding>& findings,
                              const std::vector<Finding>& earlier) {
  std::multimap<std::string, const Finding*> unused;
  for (const Finding& finding : earlier) unused.emplace(finding.fingerprint, &finding);
  std::vector<bool> seen(findings.size());
  // The closest matches go first, so that among look-alikes it is the new one that is left.
  for (const int needed : {3, 2, 1, 0}) {
    for (std::size_t i = 0; i < findings.size(); ++i) {
      const Finding& now = findings[i];
      const auto [first, last] = unused.equal_range(now.fingerprint);
      const auto match = seen[i] ? last : std::find_if(first, last, [&](const auto& entry) {
        const Finding& then = *entry.second;
        const int likeness = int{annotated_file(then) == annotated_file(now)} +
                             int{then.location == now.location} + int{then.message == now.message};
        return then.severity >= now.severity && likeness >= needed;
      });
      if (match == last) continue;
      seen[i] = true;
      unused.erase(match);
    }
  }
  return seen;
}

void silence(Report& report, const Silencing& silencing) {
  // In saved reports, what one shard or one earlier run silenced stays silenced.
  std::set<std::string> already;
  for (const SilencedFinding& each : report.silenced) already.insert(exact_identity(each.finding));
  std::erase_if(report.findings,
                [&](const Finding& finding) { return already.contains(exact_identity(finding)); });
  if (silencing.baseline) restore_baseline_findings(report);

  silence_if(report, "ignore", [&](const Finding& finding) {
    return std::ranges::count(silencing.ignored_rules, finding.rule) > 0;
  });
  if (report.command != "explain") {
    SourceFiles sources;
    silence_if(report, "comment",
               [&](const Finding& finding) { return silenced_by_comment(finding, sources); });
  }
  if (silencing.baseline) {
    Report baseline = *silencing.baseline;
    restore_baseline_findings(baseline);
    move_to_silenced(report, seen_before(report.findings, baseline.findings), "baseline");
  }
}

}  // namespace cuda_doctor
