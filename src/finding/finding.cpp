#include "finding/finding.h"

#include "util/error.h"

namespace cuda_doctor {

Severity parse_severity(std::string_view name) {
  for (const Severity severity : {Severity::note, Severity::warning, Severity::error}) {
    if (to_string(severity) == name) return severity;
  }
  throw Error("unknown severity \"{}\"", name);
}

std::string_view to_string(Severity severity) {
  if (severity == Severity::note) return "note";
  return severity == Severity::warning ? "warning" : "error";
}

void to_json(Json& json, const Location& location) {
  json = {{"file", location.file}};
  if (location.line > 0) json["line"] = location.line;
}

void from_json(const Json& json, Location& location) {
  location = {json.at("file"), json.value("line", 0)};
}

void to_json(Json& json, const Fix& fix) {
  json = {{"summary", fix.summary}, {"verified", fix.verified}};
  if (!fix.code.empty()) json["code"] = fix.code;
}

void from_json(const Json& json, Fix& fix) {
  fix = {json.at("summary"), json.value("verified", false), json.value("code", "")};
}

void to_json(Json& json, const Finding& finding) {
  json = {{"rule", finding.rule.text()},
          {"severity", to_string(finding.severity)},
          {"subject", finding.subject},
          {"message", finding.message}};
  if (finding.location) json["location"] = *finding.location;
  json["evidence"] = finding.evidence;
  if (!finding.details.empty()) json["details"] = finding.details;
  json["fixes"] = finding.fixes;
  if (!finding.reproduce.empty()) json["reproduce"] = finding.reproduce;
  if (!finding.probe_source.empty()) json["probe_source"] = finding.probe_source;
  if (!finding.repository_file.empty()) json["repository_file"] = finding.repository_file;
  if (!finding.fingerprint.empty()) json["fingerprint"] = finding.fingerprint;
}

void from_json(const Json& json, Finding& finding) {
  finding.rule = RuleId::from_report(json.at("rule").get<std::string>());
  finding.severity = parse_severity(json.at("severity").get<std::string>());
  finding.subject = json.value("subject", "");
  finding.message = json.at("message");
  if (json.contains("location")) finding.location = json["location"].get<Location>();
  finding.evidence = json.value("evidence", Json::object());
  finding.details = json.value("details", std::vector<std::string>());
  finding.fixes = json.value("fixes", std::vector<Fix>());
  finding.reproduce = json.value("reproduce", std::vector<std::string>());
  finding.probe_source = json.value("probe_source", "");
  finding.repository_file = json.value("repository_file", "");
  finding.fingerprint = json.value("fingerprint", "");
}

void to_json(Json& json, const NotChecked& gap) {
  json = {{"what", gap.what}, {"why", gap.why}};
}

void from_json(const Json& json, NotChecked& gap) {
  gap = {json.at("what"), json.at("why")};
}

}  // namespace cuda_doctor
