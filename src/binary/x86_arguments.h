#pragma once

#include <cstddef>
#include <string_view>

#include "binary/module.h"

namespace cuda_doctor::binaries {

inline constexpr std::size_t kArgumentLookBack = 96;

// The constant arguments of an x86-64 call, from the bytes just before it. Only the instructions
// that compilers set arguments up with are decoded; whatever else happens leaves a value unknown.
CallArguments constant_arguments(std::string_view before_call);

}  // namespace cuda_doctor::binaries
