#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ptx/body.h"
#include "ptx/control_flow.h"

namespace cuda_doctor::ptx {

// The operands of a `call`.
struct Call {
  std::span<const Operand> results;
  const Operand* target = nullptr;  // a symbol, or a register for an indirect call
  std::span<const Operand> arguments;
};

// Nothing for another instruction.
std::optional<Call> call_of(const Instruction& instruction);

// Nodes are the indexes of Module::functions.
struct CallGraph {
  Graph callees;                       // called by name
  std::vector<bool> calls_indirectly;  // also true of a body that is not understood
  std::vector<bool> is_address_taken;  // in a body or in a variable's initializer
};

// Reads every body.
CallGraph call_graph_of(const Module& module);

}  // namespace cuda_doctor::ptx
