#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "kernels/sync/operation.h"

namespace cuda_doctor::lockstep {

class Decoder {
 public:
  explicit Decoder(const ptx::Module& module);

  // One operation for each instruction, of which only `bra` may have a guard. Nothing if one is not
  // understood. Callees are left unset.
  std::optional<std::vector<Operation>> decode(const ptx::Body& body);

 private:
  std::optional<Operation> decode(const ptx::Instruction& instruction);
  Input input_of(const ptx::Operand& operand) const;
  void add_inputs(const ptx::Operand& operand, Operation& operation) const;
  bool take_operands(const ptx::Instruction& instruction, Operation& operation) const;

  std::unordered_set<std::string_view> shared_names_;
  std::unordered_map<std::string_view, std::optional<Operation>> by_opcode_;
  const ptx::Body* body_ = nullptr;
  int depot_ = kNone;  // the variable that holds the function's locals, and that %SP points to
};

}  // namespace cuda_doctor::lockstep
