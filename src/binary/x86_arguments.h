#pragma once

#include <cstddef>
#include <string_view>

#include "binary/module.h"

namespace cuda_doctor::binaries {

inline constexpr std::size_t kArgumentLookBack = 96;

// The arguments of an x86-64 call that the bytes just before it set to a constant.
CallArguments constant_arguments(std::string_view before_call);

// A quick test that decodes nothing: false if the sixth of those cannot be zero.
bool may_zero_sixth_argument(std::string_view before_call);

}  // namespace cuda_doctor::binaries
