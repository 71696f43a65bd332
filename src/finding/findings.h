#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "finding/finding.h"
#include "util/privacy/known_secrets.h"

namespace cuda_doctor {

// What was looked at. A command leaves out the counts that mean nothing to it.
struct Summary {
  using Count = std::optional<std::uint64_t>;

  Count files;
  Count kernels;
  Count types;
  Count launches_decided;
  Count launches_undecided;
  Count barriers_decided;
  Count barriers_undecided;
  Count shared_functions;  // inline functions and templates, compared between files
  Count toolchains;
  Count probe_builds;
  Count lines;
  Count error_lines;
  Json others = Json::object();

  // For two parts of one run.
  void add(const Summary& other);
};

void to_json(Json& json, const Summary& summary);
void from_json(const Json& json, Summary& summary);

// What a command's rules collect: findings, what could not be checked, and counts.
class Findings {
 public:
  void add(Finding finding);
  // The same rule, subject and severity is said again only for another `scope`.
  void add_once(Finding finding, const std::string& scope = "");
  // Each gap is listed once.
  void add_gap(const NotChecked& gap);
  // Leaves out a finding whose rule and subject are here already, and at least as severe.
  void append(const Findings& later);

  const std::vector<Finding>& list() const { return list_; }
  const std::vector<NotChecked>& gaps() const { return gaps_; }

  Summary counts;
  KnownSecrets secrets;  // in the commands and logs that were read

 private:
  std::vector<Finding> list_;
  std::vector<NotChecked> gaps_;
  std::set<std::tuple<RuleId, std::string, Severity, std::string>> said_;
  std::set<NotChecked> known_gaps_;
};

}  // namespace cuda_doctor
