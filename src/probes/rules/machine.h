#pragma once

#include <string>

#include "probes/rules/intent.h"

namespace cuda_doctor {

// Toolkits that are missing or disagree, and a driver that fails or is too old.
void judge_machine(const Machine& machine, const CheckIntent& intent, Findings& findings);

// There is a GPU, and a driver of at least the toolkit's major version.
bool can_run_programs_of(const Toolkit& toolkit, const Driver& driver);

// "working", "not found", "no GPU is visible".
std::string describe_state(const Driver& driver);

// "12.4"
std::string cuda_version_of(const Driver& driver);

}  // namespace cuda_doctor
