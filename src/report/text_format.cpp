#include "report/text_format.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "report/scope.h"
#include "report/sources.h"
#include "report/wording.h"
#include "util/printable.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// Parameters of the terminal's "select graphic rendition".
enum class Ink { bold = 1, red = 31, green = 32, yellow = 33, blue = 34, cyan = 36 };

Ink ink_of(Severity severity) {
  if (severity == Severity::note) return Ink::cyan;
  return severity == Severity::warning ? Ink::yellow : Ink::red;
}

bool is_problem(const Finding& finding, const Report& report) {
  return finding.severity != Severity::note || reaches_fail_on(finding, report);
}

// Carets under the subject's name, or under the whole line when the name is not on it.
std::string underline(const std::string& line, const std::string& subject) {
  const std::string name = unqualified_name(subject);
  re2::StringPiece found;
  const bool named =
      !name.empty() && name.size() <= line.size() &&
      RE2::PartialMatch(line, RE2("\\b(" + RE2::QuoteMeta(name) + ")\\b", RE2::Quiet), &found);
  const std::string_view marked = named ? std::string_view(found.data(), found.size()) : trim(line);
  return std::string(display_width({line.data(), marked.data()}), ' ') +
         std::string(display_width(marked), '^');
}

class TextWriter {
 public:
  explicit TextWriter(TextStyle style) : style_(style) {}

  std::string write(const Report& report) {
    // A log may come from another machine, where the same path holds another file.
    shows_source_ = report.command != "explain";
    verdict(report);
    for (const Finding& finding : report.findings) {
      if (is_problem(finding, report) || style_.verbose) full_finding(finding);
    }
    if (!style_.verbose && (report.command == "check" || report.command == "build")) {
      gaps(report);
      check_in_brief(report);
      return std::move(text_);
    }
    if (!style_.verbose) brief_notes(report);
    gaps(report);
    if (style_.verbose) silenced(report);
    for (const Table& each : report.tables) table(each);
    environment(report);
    footer(report);
    return std::move(text_);
  }

 private:
  std::string paint(Ink ink, std::string_view text) const {
    if (!style_.colour) return std::string(text);
    return fmt::format("\x1b[1;{}m{}\x1b[0m", static_cast<int>(ink), text);
  }

  void line(std::string_view text = "") {
    text_.append(text.substr(0, text.find_last_not_of(' ') + 1)) += '\n';
  }

  // Users' text. Every line of it gets the prefix, so none can pass for a line of the report.
  void quoted(const std::string& prefix, std::string_view text) {
    if (text.empty()) line(prefix);
    for (const std::string_view each : split_lines(text)) line(prefix + printable(each));
  }

  void heading(std::string_view title) {
    line();
    if (!title.empty()) line(paint(Ink::bold, printable(title)));
  }

  void verdict(const Report& report) {
    const Status status = status_of(report);
    const bool calm = report.findings.empty() || report.findings[0].severity == Severity::note;
    const Ink ink = status == Status::findings        ? Ink::red
                    : status == Status::clean && calm ? Ink::green
                                                      : Ink::yellow;
    line(paint(ink, verdict_of(report)) + " " + printable(coverage_of(report)));
  }

  std::string label(const Finding& finding) const {
    return paint(ink_of(finding.severity), fmt::format("{}[{}]", to_string(finding.severity),
                                                       printable(finding.rule.text())));
  }

  std::string fix_line(const Fix& fix) const {
    return fmt::format("{} {}: {}", paint(Ink::blue, "="),
                       paint(fix.verified ? Ink::green : Ink::bold, fix_label(fix)),
                       printable(fix.summary));
  }

  void excerpt(const Finding& finding, const std::string& gutter) {
    constexpr std::size_t kLongestExcerpt = 160;
    const auto& [file, number] = *finding.location;
    if (number < 1 || std::cmp_greater(number, sources_.lines(file).size())) return;
    const std::string source =
        printable(abbreviate(sources_.lines(file)[number - 1], kLongestExcerpt));
    if (trim(source).empty()) return;
    line(gutter);
    line(paint(Ink::blue, fmt::format("{:>2} | ", number)) + source);
    line(gutter + paint(ink_of(finding.severity), underline(source, finding.subject)));
  }

  void full_finding(const Finding& finding) {
    const int number = finding.location ? finding.location->line : 0;
    const std::string margin(fmt::formatted_size("{:>2}", number), ' ');
    const std::string gutter = margin + paint(Ink::blue, " |") + " ";
    line();
    line(label(finding) + ": " + paint(Ink::bold, printable(finding.message)));
    if (finding.location) {
      line(margin + paint(Ink::blue, "--> ") + printable(place_of(*finding.location)));
      if (shows_source_) excerpt(finding, gutter);
    }
    if (!finding.details.empty()) {
      line(gutter);
      for (const std::string& detail : finding.details) quoted(gutter, detail);
      line(gutter);
    }
    for (const Fix& fix : finding.fixes) {
      line(margin + " " + fix_line(fix));
      if (!fix.code.empty()) quoted(gutter + "    ", fix.code);
    }
    if (!finding.reproduce.empty()) {
      line(fmt::format("{} {} {}: {}", margin, paint(Ink::blue, "="), paint(Ink::bold, "reproduce"),
                       printable(command_line(finding.reproduce))));
    }
  }

  std::string one_line(const Finding& finding) const {
    const std::string place = finding.location ? " (" + place_of(*finding.location) + ")" : "";
    return label(finding) + ": " + printable(finding.message + place);
  }

  void brief_notes(const Report& report) {
    bool first = true;
    for (const Finding& finding : report.findings) {
      if (is_problem(finding, report)) continue;
      if (std::exchange(first, false)) line();
      line(one_line(finding));
      if (!finding.fixes.empty()) line("   " + fix_line(finding.fixes.front()));
    }
  }

  // With the verdict, at most ten lines. Notes on the user's code come before those on the machine.
  void check_in_brief(const Report& report) {
    constexpr std::size_t kMostNotes = 5;
    std::vector<const Finding*> notes;
    for (const Finding& finding : report.findings) {
      if (!is_problem(finding, report) && !is_about_probe(finding)) notes.push_back(&finding);
    }
    std::stable_partition(notes.begin(), notes.end(),
                          [](const Finding* note) { return note->location.has_value(); });
    const bool has_problems = !report.findings.empty() && is_problem(report.findings[0], report);
    if (has_problems || !report.not_checked.empty()) line();
    for (const std::string& each : scope_of_check(report)) line(printable(each));
    const std::size_t shown = std::min(notes.size(), kMostNotes);
    for (std::size_t i = 0; i < shown; ++i) {
      line(one_line(*notes[i]));
      const bool has_room = 2 * shown <= kMostNotes;
      if (has_room && !notes[i]->fixes.empty()) line("   " + fix_line(notes[i]->fixes.front()));
    }
    if (const std::string hazards = probe_notes_in_brief(report); !hazards.empty()) {
      line(printable(hazards));
    }
    line(fmt::format("{}For the details: --verbose{}",
                     shown < notes.size() ? count_of(notes.size() - shown, "more note") + ". " : "",
                     has_problems ? ". For more on a rule: cuda-doctor rules " +
                                        printable(report.findings.front().rule.text())
                                  : ""));
  }

  void gaps(const Report& report) {
    if (!report.not_checked.empty()) line();
    const char* const title = report.command == "explain" ? "unknown cause" : "not checked";
    for (const auto& [what, why] : report.not_checked) {
      const std::size_t end = std::min(why.find('\n'), why.size());
      line(fmt::format("{}: {}: {}", paint(Ink::yellow, title), printable(what),
                       printable(trim(why.substr(0, end)))));
      if (end + 1 < why.size()) quoted(paint(Ink::blue, "   |") + " ", why.substr(end + 1));
    }
  }

  void silenced(const Report& report) {
    if (!report.silenced.empty()) heading("Silenced");
    for (const auto& [finding, by] : report.silenced) {
      line(fmt::format("  by {}: {}", printable(by), one_line(finding)));
    }
  }

  void table(const Table& table) {
    heading(table.title);
    for (const std::string& row : aligned_lines(table)) line("  " + row);
    if (!table.legend.empty()) quoted("  ", table.legend);
  }

  void environment(const Report& report) {
    constexpr std::size_t kLongestValue = 160;
    Table rows{.title = "Environment"};
    for (const auto& [name, value] : environment_rows(report.environment)) {
      rows.rows.push_back({name, style_.verbose ? value : abbreviate(value, kLongestValue)});
    }
    if (!rows.rows.empty()) table(rows);
  }

  void footer(const Report& report) {
    if (report.findings.empty()) return;
    const bool shortened = !style_.verbose && !is_problem(report.findings.back(), report);
    line();
    line(fmt::format("For more on a rule: cuda-doctor rules {}{}",
                     printable(report.findings.front().rule.text()),
                     shortened ? ". For the notes in full: --verbose" : ""));
  }

  TextStyle style_;
  bool shows_source_ = true;
  SourceFiles sources_;
  std::string text_;
};

}  // namespace

std::string render_text(const Report& report, TextStyle style) {
  return TextWriter(style).write(report);
}

}  // namespace cuda_doctor
