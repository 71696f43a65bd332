#pragma once

#include "finding/findings.h"
#include "project/gather/scanner.h"

namespace cuda_doctor {

// Lists each file that does not compile as not checked, and reports each of their known faults
// once. `host_files` are compiled here, whether or not the scan had to.
void report_build_faults(const Project& project, const std::set<std::string>& host_files,
                         const CheckContext& context, Findings& findings);

// The entries that can be compiled. Each of the others becomes a gap.
std::vector<DatabaseEntry> checkable_entries(const std::vector<DatabaseEntry>& entries,
                                             const ProjectScanner& scanner, Findings& findings);

}  // namespace cuda_doctor
