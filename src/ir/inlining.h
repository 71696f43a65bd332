#pragma once

#include "ir/module.h"

namespace cuda_doctor::ir {

// Unoptimised host code with markers, made ready for LLVM's optimiser: it will inline the calls
// that lead to a launch, and neither copy a marker, merge two, nor take one to change memory.
std::string ready_for_optimiser(const Module& module);

}  // namespace cuda_doctor::ir
