#include "report/diff.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "report/silencing.h"
#include "report/wording.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// The values under each path, such as "toolkits[0].version".
using FlatFacts = std::map<std::string, std::set<std::string>>;

void flatten_facts(const Json& json, const std::string& path, FlatFacts& facts) {
  if (json.is_object()) {
    for (const auto& field : json.items()) {
      flatten_facts(field.value(), path + (path.empty() ? "" : ".") + field.key(), facts);
    }
  } else if (json.is_array() && !json.empty() && json.front().is_object()) {
    for (std::size_t i = 0; i < json.size(); ++i) {
      flatten_facts(json[i], fmt::format("{}[{}]", path, i), facts);
    }
  } else if (!json.empty()) {
    facts[path].insert(value_in_brief(json));
  }
}

FlatFacts machine_facts(const Report& report) {
  FlatFacts facts;
  flatten_facts(report.environment, "", facts);
  flatten_facts(report.version, "cuda-doctor", facts);
  flatten_facts(report.summary, "summary", facts);
  for (const auto& section : report.sections.items()) {
    flatten_facts(section.value(), section.key(), facts);
  }
  return facts;
}

// By probe and flags alone: two machines' toolkits and architectures are expected to differ.
FlatFacts probe_facts(const Report& report) {
  FlatFacts facts;
  for (const Json& row : report.probes) {
    if (!row.is_object()) continue;
    const std::string name =
        fmt::format("probe {} ({})", value_in_brief(row.value("probe", Json())),
                    value_in_brief(row.value("flags", Json())));
    Json outcome = row;
    for (const char* key :
         {"probe", "flags", "toolkit", "nvcc", "host_compiler", "arch", "measured_on"}) {
      outcome.erase(key);
    }
    flatten_facts(outcome, name, facts);
  }
  return facts;
}

class Differences {
 public:
  void add(const std::string& what, const Json& before, const Json& after) {
    list_.push_back({{"what", what}, {"before", before}, {"after", after}});
  }

  void compare(const FlatFacts& before, const FlatFacts& after, bool shared_only) {
    FlatFacts paths = before;
    paths.insert(after.begin(), after.end());
    for (const auto& [path, unused] : paths) {
      const Json first = value_at(before, path);
      const Json second = value_at(after, path);
      if (shared_only && (first.is_null() || second.is_null())) continue;
      if (first != second) add(path, first, second);
    }
  }

  const Json& list() const { return list_; }

 private:
  static Json value_at(const FlatFacts& facts, const std::string& path) {
    const auto values = facts.find(path);
    if (values == facts.end()) return nullptr;
    return fmt::format("{}", fmt::join(values->second, " / "));
  }

  Json list_ = Json::array();
};

std::vector<Finding> findings_only_in(const Report& report, const Report& other) {
  std::vector<Finding> known = other.findings;
  for (const SilencedFinding& each : other.silenced) known.push_back(each.finding);
  const std::vector<bool> seen = seen_before(report.findings, known);
  std::vector<Finding> findings;
  for (std::size_t i = 0; i < seen.size(); ++i) {
    if (!seen[i]) findings.push_back(report.findings[i]);
  }
  return findings;
}

FlatFacts problem_facts(const std::vector<Finding>& findings, const std::vector<NotChecked>& gaps) {
  FlatFacts facts;
  for (const Finding& finding : findings) {
    facts[std::string(trim(fmt::format("{} {}", finding.rule, finding.subject)))].emplace(
        to_string(finding.severity));
  }
  for (const NotChecked& gap : gaps) facts[gap.what].insert("not checked");
  return facts;
}

}  // namespace

Report diff_reports(const Report& before, const Report& after, const std::string& before_name,
                    const std::string& after_name) {
  Report diff{.command = "diff",
              .findings = findings_only_in(after, before),
              .not_checked = after.not_checked};
  Differences differences;
  differences.compare(machine_facts(before), machine_facts(after), /*shared_only=*/false);
  differences.compare(probe_facts(before), probe_facts(after), /*shared_only=*/true);
  differences.compare(problem_facts(findings_only_in(before, after), before.not_checked),
                      problem_facts(diff.findings, after.not_checked), /*shared_only=*/false);
  diff.sections["differences"] = differences.list();
  Table table{"Differences", {"", before_name, after_name}};
  for (const Json& row : differences.list()) {
    table.rows.push_back(
        {row["what"], value_in_brief(row["before"]), value_in_brief(row["after"])});
  }
  if (!table.rows.empty()) diff.tables.push_back(std::move(table));
  return diff;
}

}  // namespace cuda_doctor
