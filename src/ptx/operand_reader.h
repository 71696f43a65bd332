#pragma once

#include <optional>

#include "ptx/body.h"
#include "ptx/scanner.h"
#include "ptx/scopes.h"

namespace cuda_doctor::ptx {

// Reads up to the "," or ";" after the operand. Labels are left as symbols. Nothing if the operand
// is missing or its brackets do not close.
std::optional<Operand> read_operand(Scanner& scanner, const Scopes& scopes);

}  // namespace cuda_doctor::ptx
