#pragma once

#include "finding/findings.h"
#include "project/gather/scanner.h"

namespace cuda_doctor {

// Lists each file that did not compile as not checked, and reports each known root cause once.
// Where the usual fix is a flag, it is tried on the first file that has the fault.
void report_build_faults(const Project& project, ProjectScanner& scanner, Findings& findings);

// The entries that can be compiled. Each of the others becomes a gap.
std::vector<DatabaseEntry> checkable_entries(const std::vector<DatabaseEntry>& entries,
                                             const ProjectScanner& scanner, Findings& findings);

}  // namespace cuda_doctor
