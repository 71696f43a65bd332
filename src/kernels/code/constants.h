#pragma once

#include <vector>

#include "kernels/code/reach.h"

namespace cuda_doctor {

// The value that an instruction gives, from those of its sources, as far as that is plain.
Reach::Value folded(const ptx::Instruction& instruction, const std::vector<Reach::Value>& sources);

}  // namespace cuda_doctor
