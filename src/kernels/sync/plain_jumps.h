#pragma once

#include "ptx/body.h"

namespace cuda_doctor::lockstep {

// Rewrites a body so that `bra` is the only jump and the only instruction with a guard, the last
// instruction is the only `ret`, and each loop starts with a block that does nothing.
void make_jumps_plain(ptx::Body& body, bool is_kernel);

}  // namespace cuda_doctor::lockstep
