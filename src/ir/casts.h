#pragma once

#include "ir/debug_types.h"
#include "layout/lowered.h"

namespace cuda_doctor::ir {

// The places where device code, as the front end wrote it, reads memory that the host may have
// filled as a class: after a cast, or by a memcpy. Locals, shared memory and the device's heap are
// not such memory.
std::vector<PointerCast> find_casts(const Module& module, const DebugTypes& types);

}  // namespace cuda_doctor::ir
