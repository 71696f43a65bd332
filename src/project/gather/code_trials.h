#pragma once

#include "project/gather/scanner.h"
#include "project/rules/code_rules.h"

namespace cuda_doctor {

// Adds findings about device code. Where a flag may cure one, its files are scanned again with that
// flag, and the fix is marked verified if the finding is gone.
void report_code_findings(std::vector<CodeFinding> found, ProjectScanner& scanner,
                          Findings& findings);

}  // namespace cuda_doctor
