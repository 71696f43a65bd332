#pragma once

#include <string_view>

#include "compile/ownership.h"
#include "kernels/launch/launch_facts.h"

namespace cuda_doctor {

// By the words in the project's own parts of preprocessed code. `sees_opt_ins`: the calls of
// cudaFuncSetAttribute are known by other means.
HostHabits habits_in(std::string_view source, SourcePaths& paths, bool sees_opt_ins);

}  // namespace cuda_doctor
