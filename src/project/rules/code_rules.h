#pragma once

#include <vector>

#include "finding/findings.h"
#include "project/project.h"

namespace cuda_doctor {

// A finding about device code, with the flags that may cure it.
struct CodeFinding {
  Finding finding;
  std::vector<const ProjectUnit*> units;  // those that show it, and that get the flags
  Words flags;                            // they stand in the code of its first fix
  bool flags_replace_architectures = false;
};

// How much of the program a project is. What depends on the rest is left to the merge of shards.
enum class Extent { whole, some_files, one_shard };

// Faults that one file shows by itself, given what the rest of the program asks of the GPU.
std::vector<CodeFinding> code_findings(const Project& project, Extent extent);

// What the device's link or the host's will fail on.
std::vector<CodeFinding> link_findings(const Project& project, Extent extent);

// A unit whose build stops at PTX is assembled and linked, if at all, by something else.
bool is_assembled(const ProjectUnit& unit);

void show_lines(Finding& finding, const FaultLines& lines);

// For a report; the unit's file stands in for a place that is not known.
Location shown_location(const Location& location, const ProjectUnit& unit);

}  // namespace cuda_doctor
