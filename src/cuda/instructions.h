#pragma once

#include <string_view>

#include "cuda/architectures.h"

namespace cuda_doctor {

// Whether `arch` may lack a PTX instruction. It errs towards yes: only ptxas can tell for sure.
bool may_lack_instruction(Arch arch, std::string_view opcode);

}  // namespace cuda_doctor
