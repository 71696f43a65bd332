#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "finding/rule_id.h"
#include "util/json.h"

namespace cuda_doctor {

enum class Severity { note, warning, error };

std::string_view to_string(Severity severity);

// Throws Error for any other name.
Severity parse_severity(std::string_view name);

struct Location {
  std::string file;
  int line = 0;  // 0: the whole file

  auto operator<=>(const Location&) const = default;
};

struct Fix {
  std::string summary;
  bool verified = false;  // applied in this run, and the problem went away
  std::string code;       // source text or flags to paste, if any
};

struct Finding {
  RuleId rule;
  Severity severity = Severity::error;
  std::string subject;
  std::string message;
  std::optional<Location> location;
  Json evidence = Json::object();    // for programs
  std::vector<std::string> details;  // the same for people: lines in a fixed-width font
  std::vector<Fix> fixes;
  std::vector<std::string> reproduce;  // a command, as an argument list
  std::string probe_source;            // the probe program that shows it, if one does

  // Filled in when the report is delivered.
  std::string repository_file;  // the location's file, from the root of its repository
  std::string fingerprint;      // the same for this finding after edits and in another checkout
};

struct NotChecked {
  std::string what;
  std::string why;

  auto operator<=>(const NotChecked&) const = default;
};

void to_json(Json& json, const Location& location);
void from_json(const Json& json, Location& location);
void to_json(Json& json, const Fix& fix);
void from_json(const Json& json, Fix& fix);
void to_json(Json& json, const Finding& finding);
void from_json(const Json& json, Finding& finding);
void to_json(Json& json, const NotChecked& gap);
void from_json(const Json& json, NotChecked& gap);

}  // namespace cuda_doctor
