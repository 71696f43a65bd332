#pragma once

#include <map>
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
  // A file or folder that the facts name, or that the shard was made from.
  struct File {
    std::string key;      // the same in every checkout
    std::string path;     // for people
    std::string content;  // its hash; empty where it need not be the same in all shards
  };

  int index = 0;  // from 1
  int count = 0;
  std::string project;          // the same for all shards of one project
  Json facts = Json::object();  // a ShardFacts as written, which only project/ reads
  std::string flags;            // a hash of every command of the project
  std::map<std::string, std::string> versions;  // of this program and the project's compilers
  std::vector<File> files;
  std::vector<std::string> texts;  // for people: the arguments that the facts give by number
};

struct Report {
  std::string command;  // "check", "build", "inspect" or "explain"
  Environment environment;
  Json probes = Json::array();
  std::vector<Finding> findings;  // most important first within each severity
  std::vector<NotChecked> not_checked;
  Summary summary;
  std::vector<Table> tables;
  std::optional<Shard> shard;
  Json sections = Json::object();  // further top-level fields that one command has: "binaries"
  KnownSecrets secrets;            // for redaction; never written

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
