#include "report/json_format.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "report/sources.h"
#include "util/error.h"
#include "util/printable.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::uintmax_t kReportSizeLimit = 512ULL << 20;
constexpr int kReportDepthLimit = 200;
constexpr std::array<std::string_view, 13> kCommonFields = {
    "schema_version", "version",  "command",     "status",   "fail_on", "summary", "environment",
    "probes",         "findings", "not_checked", "silenced", "tables",  "shard"};

// Without the library's "[json.exception.type_error.302] ".
std::string json_complaint(const std::exception& error) {
  static const RE2 kPrefix(R"(^\[json\.[^\]]*\] )", RE2::Latin1);
  std::string message = error.what();
  RE2::Replace(&message, kPrefix, "");
  return abbreviate(message, 300);
}

const Json& typed_field(const Json& json, const char* name, const Json& empty) {
  const auto field = json.find(name);
  if (field == json.end()) return empty;
  if (field->type() != empty.type()) throw Error("\"{}\" must be an {}", name, empty.type_name());
  return *field;
}

template <class Read>
auto read_list(const Json& json, const char* name, Read read) {
  const Json none = Json::array();
  std::vector<decltype(read(json))> items;
  for (const Json& item : typed_field(json, name, none)) {
    try {
      items.push_back(read(item));
    } catch (const std::exception& error) {
      throw Error("{}[{}]: {}", name, items.size(), json_complaint(error));
    }
  }
  return items;
}

Finding read_finding(const Json& json) {
  static const RE2 kRuleId("[a-z0-9][a-z0-9_-]{0,99}");
  Finding finding = json.get<Finding>();
  if (!RE2::FullMatch(finding.rule.text(), kRuleId))
    throw Error("\"{}\" is no rule id", finding.rule);
  if (!finding.evidence.is_object()) throw Error("\"evidence\" must be an object");
  return finding;
}

Table read_table(const Json& json) {
  return {json.value("title", ""), json.value("header", std::vector<std::string>()),
          json.at("rows").get<std::vector<std::vector<std::string>>>(), json.value("legend", "")};
}

Shard read_shard(const Json& json) {
  constexpr int kMostShards = 1000000;
  const auto number = [&](const char* key, int most) {
    const Json value = json.is_object() ? json.value(key, Json()) : Json();
    if (!value.is_number_integer() || value < 1 || value > most) {
      throw Error("a report's shard.{} must be a whole number from 1 to {}", key, most);
    }
    return value.get<int>();
  };
  const int count = number("count", kMostShards);
  Shard shard{number("index", count), count, json.value("project", ""), json};
  shard.flags = json.value("flags", "");
  shard.versions = json.value("versions", shard.versions);
  shard.texts = json.value("texts", shard.texts);
  shard.files = read_list(json, "files", [](const Json& file) {
    return Shard::File{file.at(0), file.at(1), file.at(2)};
  });
  for (const char* key : {"index", "count", "project", "flags", "versions", "texts", "files"}) {
    shard.facts.erase(key);
  }
  return shard;
}

void require_known_schema(const Json& json) {
  if (!json.is_object() || !json.contains("schema_version")) {
    throw Error("not a cuda-doctor report: it has no \"schema_version\"");
  }
  const Json& version = json["schema_version"];
  if (!version.is_number_integer() || version < 1) {
    throw Error("\"schema_version\" must be a whole number from 1");
  }
  if (version > kSchemaVersion) {
    throw Error(
        "its schema version is {}, newer than this cuda-doctor reads ({}); upgrade to open it",
        dump_json(version), kSchemaVersion);
  }
}

// A report that has lost its findings must not pass for a clean one.
void require_consistent(const Json& json, const Report& report) {
  if (!json.contains("findings")) throw Error("\"findings\" is missing");
  const Json status = json.value("status", Json("clean"));
  if (status != "clean" && status != "findings" && status != "incomplete") {
    throw Error("\"status\" must be clean, findings or incomplete");
  }
  if ((status == "findings" && report.findings.empty()) ||
      (status == "incomplete" && report.not_checked.empty())) {
    throw Error("its status is {}, but it lists nothing of the kind", dump_json(status));
  }
}

void expand_homes(Json& json) {
  if (json.is_string()) json = expand_home(json.get_ref<std::string&>());
  if (!json.is_structured()) return;
  for (Json& item : json) expand_homes(item);
}

}  // namespace

Json report_to_json(const Report& report) {
  Json json = {{"schema_version", kSchemaVersion},
               {"version", report.version},
               {"command", report.command},
               {"status", to_string(status_of(report))},
               {"fail_on", report.fail_on ? to_string(*report.fail_on) : "never"},
               {"summary", report.summary},
               {"environment", report.environment},
               {"findings", report.findings},
               {"not_checked", report.not_checked},
               {"probes", report.probes}};
  if (!report.silenced.empty()) json["summary"]["silenced"] = report.silenced.size();
  for (const auto& [finding, by] : report.silenced) {
    json["silenced"].emplace_back(finding)["silenced_by"] = by;
  }
  for (const Table& table : report.tables) {
    json["tables"].push_back({{"title", table.title},
                              {"header", table.header},
                              {"rows", table.rows},
                              {"legend", table.legend}});
  }
  if (const auto& shard = report.shard) {
    json["shard"] = {{"index", shard->index}, {"count", shard->count}, {"project", shard->project}};
    json["shard"].update(
        {{"flags", shard->flags}, {"versions", shard->versions}, {"texts", shard->texts}});
    for (const auto& [key, path, content] : shard->files) {
      json["shard"]["files"].push_back(Json::array({key, path, content}));
    }
    json["shard"].update(shard->facts);
  }
  json.update(report.sections);
  return json;
}

Report report_from_json(const Json& json) {
  require_known_schema(json);
  Report report;
  report.command = json.value("command", "");
  report.version = json.value("version", "");
  report.fail_on = parse_fail_on(json.value("fail_on", "error"));
  report.summary = typed_field(json, "summary", Json::object());
  report.summary.others.erase("silenced");
  report.environment = typed_field(json, "environment", Json::object());
  report.probes = typed_field(json, "probes", Json::array());
  report.findings = read_list(json, "findings", read_finding);
  report.not_checked =
      read_list(json, "not_checked", [](const Json& item) { return item.get<NotChecked>(); });
  report.silenced = read_list(json, "silenced", [](const Json& item) {
    return SilencedFinding{read_finding(item), item.at("silenced_by")};
  });
  report.tables = read_list(json, "tables", read_table);
  if (json.contains("shard")) report.shard = read_shard(json["shard"]);
  for (const auto& field : json.items()) {
    if (std::ranges::count(kCommonFields, field.key()) == 0) {
      report.sections[field.key()] = field.value();
    }
  }
  require_consistent(json, report);
  return report;
}

Report parse_report(std::string_view text) {
  if (trim(text).empty()) throw Error("it is empty");
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error("it is UTF-16; save it as UTF-8");
  }
  // Copying and writing JSON recurse, so depth is bounded on the way in.
  const auto within_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > kReportDepthLimit) throw Error("it nests deeper than {} levels", kReportDepthLimit);
    return true;
  };
  try {
    return report_from_json(Json::parse(text, within_depth));
  } catch (const Json::parse_error& error) {
    throw Error("it is not JSON, as `--format json` writes it: {}", json_complaint(error));
  } catch (const Json::exception& error) {
    throw Error("{}", json_complaint(error));
  }
}

Report load_report(const fs::path& path) {
  const std::string text = read_file(path == "-" ? "/dev/stdin" : path, kReportSizeLimit);
  try {
    Report report = parse_report(text);
    // Release 0.1 wrote redacted paths into the facts, and findings should point at real files.
    if (report.shard && report.shard->files.empty()) expand_homes(report.shard->facts);
    return report;
  } catch (const Error& error) {
    throw Error("cannot open the report {}: {}", path.string(), error.what());
  }
}

std::string json_document(const Json& json) {
  // What JSON leaves unescaped, printable() spells as JSON's own \uXXXX, but for DEL.
  return printable_lines(replace_all(dump_json(json, 2), "\x7F", "\\u007f")) + '\n';
}

}  // namespace cuda_doctor
