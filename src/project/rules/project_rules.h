#pragma once

#include <string>
#include <vector>

#include "finding/findings.h"
#include "layout/conditionals.h"
#include "project/project.h"

namespace cuda_doctor {

// Notes on crossing types that agree here: what Windows may do, unless `--target` has
// answered that, and what must not be copied.
void note_hazards(const Project& project, Findings& findings);

// What `--target` found.
void judge_for_windows(const Project& project, Findings& findings);

// Faults of the build as a whole: architectures, the string ABI, kernels without device code.
void judge_build(const Project& project, Findings& findings);

// The findings about kernels and launches that need no further compile.
void judge_kernels(const Project& project, Findings& findings);

// What compiled files left uncompared. Returns why nvcc's steps were not replayed, if so.
std::optional<std::string> report_gaps(const Project& project, Findings& findings);

// The `-D` macros that no file mentions.
std::vector<std::string> macros_read_nowhere(const Project& project);

struct MisspeltMacro {
  const ProjectUnit* unit = nullptr;
  std::string written;
  std::string meant;
  std::string flag;
  std::string right_flag;
};

// Those of them that are one slip away from a macro that the toolchain or `use` tests.
std::vector<MisspeltMacro> misspelt_macros(const Project& project, const MacroUse& use);
Finding misspelt_macro_finding(const MisspeltMacro& macro, bool fix_verified);

// How many files, kernels and types were compared.
Summary project_summary(const Project& project);

}  // namespace cuda_doctor
