#include "binary/x86_arguments.h"

#include <algorithm>
#include <bitset>

#include "binary/x86_decoder.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// Every name of the register that holds each argument.
constexpr std::array<x86_reg, 5> kArgumentRegisters[] = {
    {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL, X86_REG_DIL},
    {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL, X86_REG_SIL},
    {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
    {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
    {X86_REG_R8, X86_REG_R8D, X86_REG_R8W, X86_REG_R8B, X86_REG_R8B},
    {X86_REG_R9, X86_REG_R9D, X86_REG_R9W, X86_REG_R9B, X86_REG_R9B}};

using Offsets = std::bitset<kArgumentLookBack + 1>;

void set_argument(CallArguments& arguments, x86_reg name, std::optional<std::int64_t> value) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (std::ranges::count(kArgumentRegisters[index], name) > 0) arguments[index] = value;
  }
}

// The constant that fills the instruction's first operand, a register. A narrow write fills none.
std::optional<std::int64_t> constant_written(const cs_insn& instruction) {
  const cs_x86_op& to = instruction.detail->x86.operands[0];
  const cs_x86_op& from = instruction.detail->x86.operands[1];
  if (to.size < 4) return std::nullopt;
  if (instruction.id == X86_INS_XOR && from.type == X86_OP_REG && from.reg == to.reg) return 0;
  const bool moves = instruction.id == X86_INS_MOV || instruction.id == X86_INS_MOVABS;
  if (!moves || from.type != X86_OP_IMM) return std::nullopt;
  return to.size == 4 ? static_cast<std::int32_t>(from.imm) : from.imm;
}

void apply_instruction(const X86Decoder& decoder, const cs_insn& instruction,
                       CallArguments& arguments) {
  if (instruction.id == X86_INS_JMP || decoder.is_in(CS_GRP_CALL) || decoder.is_in(CS_GRP_RET) ||
      decoder.is_in(CS_GRP_INT)) {
    arguments = {};
    return;
  }
  for (const x86_reg name : decoder.written_registers()) set_argument(arguments, name, {});
  // Capstone 4 misses some writes, so a first operand counts as written unless it is known not to.
  const cs_x86& details = instruction.detail->x86;
  const bool only_reads = instruction.id == X86_INS_CMP || instruction.id == X86_INS_TEST ||
                          instruction.id == X86_INS_PUSH;
  if (details.op_count > 0 && details.operands[0].type == X86_OP_REG && !only_reads) {
    set_argument(arguments, details.operands[0].reg, constant_written(instruction));
  }
}

// Follows straight-line code from `offset`. Gives nothing unless an instruction ends where the code
// does. A path that meets an offset which was `tried` before would fail as that one did.
std::optional<CallArguments> follow_code(X86Decoder& decoder, std::string_view code,
                                         std::size_t offset, Offsets& tried) {
  CallArguments arguments;
  Offsets jump_targets;
  while (offset < code.size()) {
    const cs_insn* instruction = tried[offset] ? nullptr : decoder.decode(code, offset);
    tried.set(offset);
    if (instruction == nullptr) return std::nullopt;
    apply_instruction(decoder, *instruction, arguments);
    if (decoder.is_in(CS_GRP_BRANCH_RELATIVE)) {
      const auto target = static_cast<std::uint64_t>(instruction->detail->x86.operands[0].imm);
      if (target <= code.size()) jump_targets.set(target);
    }
    offset += instruction->size;
    // Another path joins here, with values of its own.
    if (jump_targets[offset]) arguments = {};
  }
  return arguments;
}

std::string_view looked_back_on(std::string_view before_call) {
  return before_call.substr(before_call.size() - std::min(before_call.size(), kArgumentLookBack));
}

}  // namespace

CallArguments constant_arguments(std::string_view before_call) {
  const std::string_view code = looked_back_on(before_call);
  X86Decoder& decoder = X86Decoder::of_this_thread();
  Offsets tried;
  // Where instructions start is not known, but a wrong start soon falls into step or fails.
  for (std::size_t start = 0; start < code.size(); ++start) {
    if (const auto arguments = follow_code(decoder, code, start, tried)) return *arguments;
  }
  return {};
}

bool may_zero_sixth_argument(std::string_view before_call) {
  using namespace std::string_view_literals;
  // `xor r9d, r9d` and `xor r9, r9` in both encodings, then three ways to move a zero there.
  constexpr std::string_view kZeroings[] = {
      "\x45\x31\xc9",       "\x45\x33\xc9",       "\x4d\x31\xc9",      "\x4d\x33\xc9",
      "\x41\xb9\0\0\0\0"sv, "\x49\xb9\0\0\0\0"sv, "\xc7\xc1\0\0\0\0"sv};
  return std::ranges::any_of(kZeroings, [&](std::string_view zeroing) {
    return contains(looked_back_on(before_call), zeroing);
  });
}

}  // namespace cuda_doctor::binaries
