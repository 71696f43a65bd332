#pragma once

#include <span>

#include "kernels/sync/operation.h"
#include "kernels/sync/value.h"

namespace cuda_doctor::lockstep {

// The result of an operation for which is_arithmetic() holds, in `threads` of `thread_count`.
Value calculate(const Operation& operation, std::span<const Value* const> inputs,
                const ThreadSet& threads, int thread_count);

// `bits` bits from the bit `from` on, widened with their sign or with zeros.
Value field_of(const Value& value, int from, int bits, bool is_signed);

}  // namespace cuda_doctor::lockstep
