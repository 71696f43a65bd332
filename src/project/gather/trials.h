#pragma once

#include "finding/findings.h"
#include "project/gather/scanner.h"
#include "project/request.h"

namespace cuda_doctor {

// Findings whose cause or fix is shown by compiling again.

void report_layouts(const ProjectRequest& request, const Project& project, ProjectScanner& scanner,
                    Findings& findings);
void report_misspelt_macros(const Project& project, ProjectScanner& scanner, Findings& findings);

}  // namespace cuda_doctor
