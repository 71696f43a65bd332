#pragma once

#include <string>
#include <vector>

#include "model/finding.h"

namespace cuda_doctor {

// Shown to people after the findings: the probe matrix, a binary's architectures.
struct Table {
  std::string title;
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
  std::string legend;
};

struct Report {
  std::string command;  // "check", "inspect" or "explain"
  Json environment = Json::object();
  Json probes = Json::array();
  std::vector<Finding> findings;  // most important first within each severity
  std::vector<NotChecked> not_checked;
  Json summary = Json::object();  // what was looked at, as counts: {"files": 3, "kernels": 12}
  std::vector<Table> tables;
  Json sections = Json::object();  // further top-level fields that one command has: "binaries"
};

}  // namespace cuda_doctor
