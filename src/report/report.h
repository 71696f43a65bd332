#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "finding/findings.h"
#include "report/environment.h"

namespace cuda_doctor {

// Shown to people after the findings: the probe matrix, a binary's architectures.
struct Table {
  std::string title;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
  std::string legend;
};

struct SilencedFinding {
  Finding finding;
  std::string by;  // "ignore", "comment" or "baseline"
};

// One part of a project that was split with --shard.
struct Shard {
  int index = 0;  // from 1
  int count = 0;
  std::string project;          // the same for all shards of one project
  Json facts = Json::object();  // a ShardFacts as written, which only project/ reads
};

struct Report {
  std::string command;  // "check", "inspect" or "explain"
  Environment environment;
  Json probes = Json::array();
  std::vector<Finding> findings;  // most important first within each severity
  std::vector<NotChecked> not_checked;
  Summary summary;
  std::vector<Table> tables;
  std::optional<Shard> shard;
  Json sections = Json::object();  // further top-level fields that one command has: "binaries"

  // Filled in when the report is delivered.
  std::string version;  // of the cuda-doctor that made it
  std::vector<SilencedFinding> silenced;
  std::optional<Severity> fail_on = Severity::error;  // empty: never
};

Report report_of(std::string command, const Findings& findings);

// The values are the exit codes.
enum class Status { clean = 0, findings = 1, incomplete = 3 };

std::string_view to_string(Status status);

// A severity, or "never". Throws Error.
std::optional<Severity> parse_fail_on(std::string_view name);

bool reaches_fail_on(const Finding& finding, const Report& report);

Status status_of(const Report& report);

}  // namespace cuda_doctor
