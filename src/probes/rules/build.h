#pragma once

#include <vector>

#include "probes/rules/intent.h"

namespace cuda_doctor {

// Why a toolkit, host compiler and architecture cannot build a program, and what can.
void judge_builds(const std::vector<TargetFacts>& targets, const CheckIntent& intent,
                  Findings& findings);

}  // namespace cuda_doctor
