#include "kernels/sync/plain_jumps.h"

#include <utility>

namespace cuda_doctor::lockstep {
namespace {

// `offset` counts on from the first instruction that takes the place of `target`.
ptx::Instruction jump_to(int target, int place, int offset = 0) {
  return {.opcode = "bra",
          .operands = {{.kind = ptx::Operand::Kind::label, .index = target, .value = offset}},
          .place = place};
}

std::vector<bool> loop_heads(const ptx::Body& body) {
  std::vector<bool> heads(body.instructions.size());
  for (int at = 0; at < std::ssize(heads); ++at) {
    const ptx::Instruction& instruction = body.instructions[at];
    if (instruction.name() == "bra" && instruction.operands[0].index <= at) {
      heads[instruction.operands[0].index] = true;
    }
  }
  return heads;
}

void add_table_jump(const ptx::Instruction& jump, int flag, std::vector<ptx::Instruction>& plain) {
  using Kind = ptx::Operand::Kind;
  std::int64_t number = 0;
  for (const ptx::Operand& target : jump.operands[1].elements) {
    plain.push_back({.opcode = "setp.eq.u32",
                     .operands = {{.kind = Kind::reg, .index = flag},
                                  jump.operands[0],
                                  {.kind = Kind::immediate, .value = number++}},
                     .place = jump.place});
    plain.emplace_back(jump_to(target.index, jump.place)).guard = flag;
  }
  plain.push_back({.opcode = "trap", .place = jump.place});
}

}  // namespace

void make_jumps_plain(ptx::Body& body, bool is_kernel) {
  const int last = static_cast<int>(body.instructions.size()) - 1;
  const std::vector<bool> heads = loop_heads(body);
  const int flag = body.register_count++;
  std::vector<int> moved_to(last + 1);
  std::vector<ptx::Instruction> plain;
  plain.reserve(last + last / 8 + 1);
  for (int at = 0; at <= last; ++at) {
    ptx::Instruction& instruction = body.instructions[at];
    const std::string_view name = instruction.name();
    const int place = instruction.place;
    moved_to[at] = static_cast<int>(plain.size());
    if (heads[at]) plain.push_back(jump_to(at, place, 1));
    if (name != "bra" && instruction.guard != ptx::kNone) {
      ptx::Instruction& skip = plain.emplace_back(jump_to(at + 1, place));
      skip.guard = std::exchange(instruction.guard, ptx::kNone);
      skip.is_guard_negated = !instruction.is_guard_negated;
    }
    if (at < last && (name == "ret" || (name == "exit" && is_kernel))) {
      plain.push_back(jump_to(last, place));
    } else if (name == "brx") {
      add_table_jump(instruction, flag, plain);
    } else {
      plain.push_back(std::move(instruction));
    }
  }
  for (ptx::Instruction& instruction : plain) {
    if (instruction.name() != "bra") continue;
    ptx::Operand& target = instruction.operands[0];
    target.index = moved_to[target.index] + static_cast<int>(target.value);
  }
  body.instructions = std::move(plain);
}

}  // namespace cuda_doctor::lockstep
