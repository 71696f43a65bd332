#pragma once

#include <string>
#include <vector>

#include "compile/context.h"
#include "logs/diagnose.h"
#include "project/project.h"

namespace cuda_doctor {

// A change of a command that may get it past one error.
struct CommandRemedy {
  Invocation invocation;
  Words flags;         // what to tell the user, if it works
  std::string advice;  // empty: the change only serves to see what comes next
};

// Those to try in turn for an error that has a cause. Stand-ins for headers go into `scratch`.
std::vector<CommandRemedy> remedies_for(const CompilerError& error, const Invocation& invocation,
                                        const ProjectUnit& unit, const CheckContext& context,
                                        const fs::path& scratch);

// The rule whose errors come from overdoing the fix for this one's.
RuleId opposite_of(RuleId rule);

}  // namespace cuda_doctor
