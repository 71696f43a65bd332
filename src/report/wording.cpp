#include "report/wording.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

#include "util/printable.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

std::string spaced_key(std::string_view key) {
  return replace_all(key, "_", " ");
}

// "files" -> "file", "binaries" -> "binary", "types measured" -> "type measured"
std::string singular_of(std::string noun) {
  static const RE2 kPluralInIes(R"(ies\b)");
  static const RE2 kPlural(R"(([^su ])s\b)");
  if (!RE2::Replace(&noun, kPluralInIes, "y")) RE2::Replace(&noun, kPlural, "\\1");
  return noun;
}

// " Decided 5 of 6 launches and 1 of 1 barrier."
std::string decisions_of(const Summary& summary) {
  std::vector<std::string> shares;
  const auto add = [&](Summary::Count decided, Summary::Count undecided, std::string_view one,
                       std::string_view many) {
    const std::uint64_t all = decided.value_or(0) + undecided.value_or(0);
    if (all == 0) return;
    shares.push_back(fmt::format("{} of {} {}", decided.value_or(0), all, all == 1 ? one : many));
  };
  add(summary.launches_decided, summary.launches_undecided, "launch", "launches");
  add(summary.barriers_decided, summary.barriers_undecided, "barrier", "barriers");
  return shares.empty() ? "" : fmt::format(" Decided {}.", fmt::join(shares, " and "));
}

std::string severity_counts(const Report& report) {
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::error, Severity::warning, Severity::note}) {
    const std::size_t count = std::ranges::count(report.findings, severity, &Finding::severity);
    if (count > 0) counts.push_back(count_of(count, to_string(severity)));
  }
  if (!report.silenced.empty())
    counts.push_back(fmt::format("{} silenced", report.silenced.size()));
  return fmt::format("{}", fmt::join(counts, ", "));
}

bool says_nothing(const Json& value) {
  return value.empty() || (value.is_string() && value.get_ref<const std::string&>().empty());
}

std::string field_in_brief(const std::string& key, const Json& value) {
  if (value.is_boolean()) return (value.get<bool>() ? "" : "not ") + spaced_key(key);
  if (key == "path" || key == "name") return value_in_brief(value);
  const std::string brief = value_in_brief(value);
  return spaced_key(key) + (value.is_object() ? " (" + brief + ")" : " " + brief);
}

}  // namespace

std::string verdict_of(const Report& report) {
  const std::string counts = severity_counts(report);
  if (report.sections.contains("differences")) {
    const std::size_t differences = report.sections["differences"].size();
    return fmt::format("{}{}.",
                       differences == 0 ? "No differences" : count_of(differences, "difference"),
                       counts.empty() ? "" : "; only the second report has " + counts);
  }
  const std::string gaps = count_of(report.not_checked.size(), "item") + " could not be checked";
  const Status status = status_of(report);
  if (status == Status::findings) {
    return fmt::format("Failed: {}{}.", counts, report.not_checked.empty() ? "" : "; " + gaps);
  }
  if (status == Status::incomplete && report.command == "explain") {
    return "Cause unknown: the log shows a failure that no rule explains.";
  }
  if (status == Status::incomplete) {
    return fmt::format("Incomplete: {}{}.", gaps, counts.empty() ? "" : "; " + counts);
  }
  const auto has = [&](Severity severity) {
    return std::ranges::count(report.findings, severity, &Finding::severity) > 0;
  };
  if (has(Severity::error)) return fmt::format("Found {}; --fail-on is never.", counts);
  if (has(Severity::warning)) return fmt::format("Passed with {}.", counts);
  if (!report.silenced.empty()) return fmt::format("No new problems found ({}).", counts);
  return counts.empty() ? "No problems found." : fmt::format("No problems found ({}).", counts);
}

std::string coverage_of(const Report& report) {
  std::vector<std::string> counts;
  const Json summary = report.summary;
  for (const auto& count : summary.items()) {
    if (!count.value().is_number() || count.key().ends_with("decided")) continue;
    if (count.key() == "shared_functions") continue;
    const std::string noun = spaced_key(count.key());
    counts.push_back(dump_json(count.value()) + " " +
                     (count.value() == 1 ? singular_of(noun) : noun));
  }
  return counts.empty()
             ? ""
             : fmt::format("Checked {}.{}", fmt::join(counts, ", "), decisions_of(report.summary));
}

std::string place_of(const Location& location) {
  return location.line > 0 ? fmt::format("{}:{}", location.file, location.line) : location.file;
}

std::string_view fix_label(const Fix& fix) {
  return fix.verified ? "fix (verified)" : "fix";
}

std::string finding_as_plain_text(const Finding& finding) {
  std::string text = finding.message;
  for (const std::string& line : finding.details) text += "\n  " + line;
  for (const Fix& fix : finding.fixes) {
    text += fmt::format("\n{}: {}", fix_label(fix), fix.summary);
    for (const std::string_view line : split_lines(fix.code)) text += fmt::format("\n    {}", line);
  }
  if (!finding.reproduce.empty()) text += "\nreproduce: " + command_line(finding.reproduce);
  return text;
}

std::string command_line(const std::vector<std::string>& arguments) {
  static const RE2 kUnderHome("(|-[A-Za-z]+|-[A-Za-z-]+=)~(/.*)");
  std::vector<std::string> words;
  for (const std::string& argument : arguments) {
    std::string flag;
    std::string below;
    const bool under_home = RE2::FullMatch(argument, kUnderHome, &flag, &below);
    words.push_back(under_home ? flag + "\"$HOME\"" + shell_join({below}) : shell_join({argument}));
  }
  return fmt::format("{}", fmt::join(words, " "));
}

std::string value_in_brief(const Json& value) {
  if (value.is_string()) return value;
  if (value.empty()) return "none";
  if (value.is_primitive()) return dump_json(value);
  std::vector<std::string> parts;
  for (const auto& part : value.items()) {
    if (says_nothing(part.value())) continue;
    parts.push_back(value.is_array() ? value_in_brief(part.value())
                                     : field_in_brief(part.key(), part.value()));
  }
  const bool words =
      std::ranges::none_of(parts, [](const auto& part) { return contains(part, " "); });
  return fmt::format("{}", fmt::join(parts, !value.is_array() ? ", " : words ? " " : "; "));
}

std::vector<std::pair<std::string, std::string>> environment_rows(const Environment& machine) {
  const Json environment = machine;
  std::vector<std::pair<std::string, std::string>> rows;
  for (const auto& field : environment.items()) {
    const std::string label = spaced_key(field.key());
    const Json& value = field.value();
    if (field.key() == "variables" && value.is_object()) {
      for (const auto& set : value.items())
        rows.emplace_back(set.key(), value_in_brief(set.value()));
    } else if (value.is_array() && !value.empty() && value.front().is_object()) {
      const std::string each = label == "gpus" ? "gpu" : singular_of(label);
      for (const Json& item : value) rows.emplace_back(each, value_in_brief(item));
    } else {
      rows.emplace_back(label, value_in_brief(value));
    }
  }
  return rows;
}

std::vector<std::string> aligned_lines(const Table& table) {
  constexpr std::size_t kWidestPadding = 60;
  std::vector<std::vector<std::string>> rows = table.rows;
  if (!table.header.empty()) rows.insert(rows.begin(), table.header);
  std::vector<std::size_t> widths;
  for (std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], std::min(display_width(row[i]), kWidestPadding));
    }
  }
  std::vector<std::string> lines;
  for (const std::vector<std::string>& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i] + std::string(2 + widths[i] - std::min(widths[i], display_width(row[i])), ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

}  // namespace cuda_doctor
