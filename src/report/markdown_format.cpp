#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "report/formats.h"
#include "report/wording.h"
#include "util/printable.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// GitHub takes 65,536 characters in an issue; the rest is for the reporter's own words.
constexpr std::size_t kMarkdownBudget = 60000;
constexpr std::size_t kLongestProse = 1000;
constexpr std::size_t kLongestBlock = 12000;
constexpr std::size_t kLongestList = 8000;

std::string backticks_around(std::string_view text, std::size_t at_least) {
  std::size_t run = 0;
  for (const char letter : text) {
    run = letter == '`' ? run + 1 : 0;
    at_least = std::max(at_least, run + 1);
  }
  return std::string(at_least, '`');
}

std::string code_span(std::string_view text) {
  const std::string shown = abbreviate(printable(text), kLongestProse);
  const std::string quote = backticks_around(shown, 1);
  return fmt::format("{0}{1}{2}{1}{0}", quote, quote.size() > 1 ? " " : "", shown);
}

// Only a code span stops all of markup, HTML, @mentions, #links and :emoji:, so each word that is
// more than letters and harmless punctuation gets one.
std::string markdown_prose(std::string_view text) {
  static const RE2 kWord(R"(((?:`[^`]*`|\S)+?)([,.;:]?)(?: +|$))");
  static const RE2 kHarmless(R"([\pL\pN,.;'"()/+=?%-]*|`[^`]+`)");
  const std::string shown = abbreviate(printable(trim(text)), kLongestProse);
  re2::StringPiece rest(shown);
  std::vector<std::string> words;
  for (std::string word, stop; RE2::FindAndConsume(&rest, kWord, &word, &stop);) {
    const bool harmless = RE2::FullMatch(word, kHarmless) && !word.starts_with("--");
    words.push_back((harmless ? word : code_span(word)) + stop);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

std::string code_block(std::string_view language, std::string_view text) {
  std::string shown = abbreviate(printable_lines(text), kLongestBlock);
  if (!shown.ends_with('\n')) shown += '\n';
  return fmt::format("{0}{1}\n{2}{0}\n\n", backticks_around(shown, 3), language, shown);
}

std::string folded(std::string_view title, std::string_view body) {
  return fmt::format("<details><summary>{}</summary>\n\n{}</details>\n\n", title, body);
}

std::string joined_lines(const std::vector<std::string>& lines) {
  return fmt::format("{}", fmt::join(lines, "\n"));
}

// As many lines as fit a list's share of the report.
std::string bounded_list(std::string_view head, const std::vector<std::string>& lines) {
  if (lines.empty()) return "";
  std::string text(head);
  std::size_t shown = 0;
  while (shown < lines.size() && text.size() < kLongestList) text += lines[shown++] + '\n';
  if (shown < lines.size()) text += fmt::format("\nAnd {} more.\n", lines.size() - shown);
  return text + '\n';
}

std::string markdown_head(const Report& report) {
  const auto cell = [](std::string_view text) { return replace_all(text, "|", "\\|"); };
  std::vector<std::string> rows;
  if (!report.version.empty()) {
    rows.push_back(fmt::format("| cuda-doctor | {} |", cell(markdown_prose(report.version))));
  }
  for (const auto& [name, value] : environment_rows(report.environment)) {
    rows.push_back(fmt::format("| {} | {} |", cell(markdown_prose(name)),
                               value.empty() ? "" : cell(code_span(value))));
  }
  std::vector<std::string> gaps;
  for (const auto& [what, why] : report.not_checked) {
    gaps.push_back(fmt::format("- {}: {}", code_span(what), markdown_prose(why)));
  }
  return fmt::format("## cuda-doctor {}\n\n**{}** {}\n\n", markdown_prose(report.command),
                     verdict_of(report), markdown_prose(coverage_of(report))) +
         bounded_list("| Environment | |\n|---|---|\n", rows) +
         bounded_list("### Not checked\n\n", gaps);
}

std::string markdown_essentials(const Finding& finding) {
  constexpr std::size_t kMostFixes = 5;
  std::string text =
      fmt::format("### {}: {}\n\n", to_string(finding.severity), code_span(finding.rule.text()));
  text += fmt::format("**Found:** {}\n\n", markdown_prose(finding.message));
  if (finding.location)
    text += fmt::format("**At:** {}\n\n", code_span(place_of(*finding.location)));
  for (std::size_t i = 0; i < std::min(finding.fixes.size(), kMostFixes); ++i) {
    const Fix& fix = finding.fixes[i];
    text += fmt::format("**Fix{}:** {}\n\n", fix.verified ? " (verified)" : "",
                        markdown_prose(fix.summary));
    if (!fix.code.empty()) text += code_block("", abbreviate(fix.code, 2 * kLongestProse));
  }
  if (!finding.reproduce.empty()) {
    text += "**Reproduce:**\n\n" + code_block("sh", command_line(finding.reproduce));
  }
  return text;
}

// Every finding gets its essentials before any gets its details.
class MarkdownWriter {
 public:
  std::string write(const Report& report) {
    std::vector<std::string> parts = {markdown_head(report)};
    spend(parts[0]);
    for (const Finding& finding : report.findings) {
      std::string essentials = markdown_essentials(finding);
      if (size_ + essentials.size() > kMarkdownBudget * 3 / 4 && parts.size() > 1) break;
      parts.push_back(spend(std::move(essentials)));
    }
    const std::size_t shown = parts.size() - 1;
    for (std::size_t i = 0; i < shown; ++i) parts[i + 1] += details(report.findings[i]);
    for (const Table& each : report.tables) parts.push_back(table(each, report.command != "diff"));
    if (shown < report.findings.size() || shortened_) {
      parts.push_back(
          fmt::format("Shortened to fit an issue: {} of {} shown, not all with details. "
                      "`--format json` has everything.\n",
                      shown, count_of(report.findings.size(), "finding")));
    }
    return fmt::format("{}\n", trim(fmt::format("{}", fmt::join(parts, ""))));
  }

 private:
  // Gives the text back if it still fits.
  std::string spend(std::string text) {
    if (size_ + text.size() > kMarkdownBudget) {
      shortened_ = true;
      return "";
    }
    size_ += text.size();
    return text;
  }

  std::string details(const Finding& finding) {
    std::string text;
    if (!finding.details.empty()) {
      text = spend(folded("Details", code_block("text", joined_lines(finding.details))));
    }
    if (finding.probe_source.empty()) return text;
    if (shown_sources_.contains(finding.probe_source)) {
      return text + spend("The probe's source is above.\n\n");
    }
    const std::string source =
        spend(folded("The probe's source", code_block("cuda", finding.probe_source)));
    if (!source.empty()) shown_sources_.insert(finding.probe_source);
    return text + source;
  }

  std::string table(const Table& table, bool fold) {
    static const RE2 kPlainTitle(R"([\w ,.-]{1,80})");
    const bool titled = fold && RE2::FullMatch(table.title, kPlainTitle);
    std::vector<std::string> lines = aligned_lines(table);
    if (!titled) lines.insert(lines.begin(), table.title);
    lines.push_back(table.legend);
    const std::string body = code_block("text", joined_lines(lines));
    return spend(fold ? folded(titled ? table.title : "Table", body) : body);
  }

  std::size_t size_ = 0;
  bool shortened_ = false;
  std::set<std::string_view> shown_sources_;
};

}  // namespace

std::string render_markdown(const Report& report) {
  return MarkdownWriter().write(report);
}

}  // namespace cuda_doctor
