#pragma once

#include "collect/project/scanner.h"
#include "model/report.h"

namespace cuda_doctor {

// Lists each file that did not compile as not checked, and reports each known root cause once.
// Where the usual fix is a flag, it is tried on the first file that has the fault.
void report_build_faults(const Project& project, ProjectScanner& scanner, Report& report);

// Whether a host compiler is given a `.cu` file without being told its language.
bool is_cuda_given_to_host(const DatabaseEntry& entry);
Finding cuda_given_to_host_finding(const DatabaseEntry& entry);

}  // namespace cuda_doctor
