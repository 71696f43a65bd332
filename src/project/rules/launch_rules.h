#pragma once

#include "finding/findings.h"
#include "project/project.h"
#include "project/rules/code_rules.h"

namespace cuda_doctor {

// The faults of launches and barriers that nothing in the program excuses, each once.
void judge_launches(const Project& project, Extent extent, Findings& findings);

// How many launches and barriers were decided, and how many not.
Summary launch_summary(const Project& project);

}  // namespace cuda_doctor
