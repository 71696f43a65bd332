#pragma once

#include <optional>
#include <string_view>

#include "kernels/sync/operation.h"

namespace cuda_doctor::lockstep {

// The operation without its operands. Nothing for a name that PTX is not known to have.
std::optional<Operation> operation_named(const ptx::Instruction& instruction);

// What source code calls a barrier or warp operation: "__shfl_down_sync".
std::string_view source_name(const Operation& operation);

}  // namespace cuda_doctor::lockstep
