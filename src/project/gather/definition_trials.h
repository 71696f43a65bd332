#pragma once

#include "finding/findings.h"
#include "project/gather/scanner.h"

namespace cuda_doctor {

// Compiles the files in which one function has two texts, and notes its code in their facts.
void compare_bodies(Project& project, ProjectScanner& scanner);

void report_definitions(const Project& project, ProjectScanner& scanner, Findings& findings);

}  // namespace cuda_doctor
