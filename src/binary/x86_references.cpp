#include "binary/x86_references.h"

#include <algorithm>

#include "binary/x86_decoder.h"

namespace cuda_doctor::binaries {
namespace {

constexpr std::size_t kDistanceBytes = 4;

bool is_rip_relative(const cs_x86_op& operand) {
  return operand.type == X86_OP_MEM && operand.mem.base == X86_REG_RIP;
}

// mold puts the stub's number in r11.
bool may_open_plt_stub(const cs_insn& instruction) {
  const cs_x86_op* operands = instruction.detail->x86.operands;
  return instruction.id == X86_INS_ENDBR64 ||
         (instruction.id == X86_INS_MOV && operands[0].type == X86_OP_REG &&
          operands[0].reg == X86_REG_R11D && operands[1].type == X86_OP_IMM);
}

}  // namespace

std::optional<CodeReference> reference_at(std::string_view code, std::size_t distance_at) {
  constexpr std::size_t kLongestOpcode = 2;  // with the byte that names the operands
  X86Decoder& decoder = X86Decoder::of_this_thread();
  for (std::size_t size = 1; size <= std::min(distance_at, kLongestOpcode); ++size) {
    const std::size_t start = distance_at - size;
    const cs_insn* instruction = decoder.decode(code, start);
    if (instruction == nullptr || instruction->size != size + kDistanceBytes) continue;
    const cs_x86_op* operands = instruction->detail->x86.operands;
    if (decoder.is_in(CS_GRP_CALL) || decoder.is_in(CS_GRP_JUMP)) {
      if (operands[0].type == X86_OP_IMM || is_rip_relative(operands[0])) return {{start, true}};
    } else if (instruction->id == X86_INS_MOV || instruction->id == X86_INS_LEA) {
      if (is_rip_relative(operands[1])) return {{start, false}};
    }
  }
  return std::nullopt;
}

std::size_t plt_stub_start(std::string_view code, const CodeReference& jump) {
  constexpr std::size_t kLongestOpening = 11;
  X86Decoder& decoder = X86Decoder::of_this_thread();
  for (std::size_t start = jump.start - std::min(jump.start, kLongestOpening); start < jump.start;
       ++start) {
    const cs_insn* next = decoder.decode(code, start);
    while (next != nullptr && may_open_plt_stub(*next)) {
      next = decoder.decode(code, next->address + next->size);
    }
    if (next == nullptr) continue;
    const bool has_bnd_prefix = next->detail->x86.prefix[0] == X86_PREFIX_REPNE;
    if (next->address + (has_bnd_prefix ? 1 : 0) == jump.start) return start;
  }
  return jump.start;
}

}  // namespace cuda_doctor::binaries
