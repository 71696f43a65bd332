#pragma once

#include <string>
#include <vector>

#include "layout/conditionals.h"
#include "model/project.h"

namespace cuda_doctor {

// Notes on crossing types that agree here: what Windows would do, and what must not be copied.
std::vector<Finding> hazard_findings(const Project& project);

// Faults of the build as a whole: architectures, the string ABI, kernels without device code.
std::vector<Finding> build_findings(const Project& project);

// The `-D` macros that no file mentions.
std::vector<std::string> macros_read_nowhere(const Project& project);

// For those of them that are one slip away from a macro that the toolchain or `use` tests.
std::vector<Finding> misspelt_macro_findings(const Project& project, const MacroUse& use);

// How many files, kernels and types were compared.
Json project_summary(const Project& project);

}  // namespace cuda_doctor
