#pragma once

#include <string_view>
#include <unordered_map>

#include "layout/declarations.h"

namespace cuda_doctor {

using Declarations = std::unordered_map<std::string_view, Declaration>;

// The places in a function's body where memory that the host may have filled is read as a struct:
// a cast, or a memcpy into one. Locals, shared memory and the device's heap are not such memory.
std::vector<PointerCast> find_pointer_casts(const Declaration& function, Tokens body,
                                            const Declarations& globals, DeclarationParser& parser,
                                            const LoweredSource& source);

}  // namespace cuda_doctor
