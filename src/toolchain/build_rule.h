#pragma once

#include <string>
#include <vector>

#include "toolchain/compile_command.h"

namespace cuda_doctor {

// One program that a build rule starts.
struct RuleStep {
  CompileCommand command;  // with no launcher that only passes it on, and the rule's `file`
  std::string problem;     // why a shell would be needed to tell what really runs
};

// The programs that a line of shell starts, each in the folder and with the variables that `cd`,
// `export`, `env` and the like have left for it. `start` has the folder and the file.
std::vector<RuleStep> steps_of_line(const std::string& line, const CompileCommand& start);

// The same for `start.arguments`.
std::vector<RuleStep> steps_of_arguments(const CompileCommand& start);

// By its name alone.
bool looks_like_compiler(const std::string& program);

}  // namespace cuda_doctor
