#include "binary/x86_arguments.h"

#include <algorithm>
#include <initializer_list>

namespace cuda_doctor::binaries {
namespace {

bool among(unsigned opcode, std::initializer_list<unsigned> opcodes) {
  return std::ranges::find(opcodes, opcode) != opcodes.end();
}

// Follows straight-line code and remembers which registers hold a constant.
class RegisterTracker {
 public:
  explicit RegisterTracker(std::string_view code) : code_(code) {}

  // True if the code decodes, and its last instruction ends where the code does.
  bool run() {
    while (position_ < code_.size()) {
      if (!step()) return false;
      // Another path joins here, with values of its own.
      if (std::ranges::find(jump_targets_, position_) != jump_targets_.end()) values_ = {};
    }
    return position_ == code_.size();
  }

  // rdi, rsi, rdx, rcx, r8 and r9.
  CallArguments arguments() const {
    return {values_[7], values_[6], values_[2], values_[1], values_[8], values_[9]};
  }

 private:
  struct Operands {
    unsigned reg = 0;
    std::optional<unsigned> other;  // none: it is in memory
  };

  unsigned byte() {
    return position_++ < code_.size() ? static_cast<unsigned char>(code_[position_ - 1]) : 0;
  }

  std::int64_t immediate(unsigned size) {
    std::uint64_t value = 0;
    for (unsigned index = 0; index < size; ++index) value |= std::uint64_t{byte()} << (8 * index);
    const unsigned unused = 64 - 8 * size;
    return static_cast<std::int64_t>(value << unused) >> unused;
  }

  unsigned extended(unsigned number, unsigned rex_bit) const {
    return (number & 7) | ((rex_ & rex_bit) != 0 ? 8 : 0);
  }

  Operands operands() {
    const unsigned modrm = byte();
    const unsigned mode = modrm >> 6;
    if (mode == 3) return {extended(modrm >> 3, 4), extended(modrm, 1)};
    const unsigned base = (modrm & 7) == 4 ? byte() & 7 : modrm & 7;
    if (mode == 1) position_ += 1;
    if (mode == 2 || (mode == 0 && base == 5)) position_ += 4;
    return {extended(modrm >> 3, 4), std::nullopt};
  }

  void set(std::optional<unsigned> number, std::optional<std::int64_t> value = std::nullopt) {
    if (number) values_[*number] = narrow_ ? std::nullopt : value;
  }

  void branch(unsigned size) {
    const std::int64_t distance = immediate(size);
    jump_targets_.push_back(position_ + distance);
  }

  bool step() {
    unsigned opcode = byte();
    narrow_ = false;
    for (; among(opcode, {0x2e, 0x64, 0x66, 0xf2, 0xf3}); opcode = byte())
      narrow_ |= opcode == 0x66;
    rex_ = (opcode & 0xf0) == 0x40 ? opcode : 0;
    if (rex_ != 0) opcode = byte();
    if (opcode == 0x0f) return step_two_byte(byte());
    return step_data(opcode) || step_control(opcode);
  }

  bool step_data(unsigned opcode) {
    const unsigned word = narrow_ ? 2 : 4;
    if ((opcode & 0xf8) == 0xb8) {  // mov constant
      set(extended(opcode, 1), immediate((rex_ & 8) != 0 ? 8 : word));
    } else if (opcode == 0xc7) {
      const Operands both = operands();
      set(both.other, immediate(word));
    } else if (among(opcode, {0x31, 0x33})) {  // xor
      const Operands both = operands();
      set(opcode == 0x31 ? both.other : both.reg);
      if (both.other == both.reg) set(both.reg, 0);
    } else if (among(opcode, {0x01, 0x09, 0x21, 0x29, 0x88, 0x89})) {
      set(operands().other);
    } else if (among(opcode, {0x03, 0x0b, 0x23, 0x2b, 0x63, 0x8b, 0x8d})) {
      set(operands().reg);
    } else if (among(opcode, {0x80, 0x81, 0x83, 0xc1, 0xc6})) {
      set(operands().other);
      position_ += opcode == 0x81 ? word : 1;
    } else if (among(opcode, {0x38, 0x39, 0x3b, 0x84, 0x85})) {  // cmp, test
      operands();
    } else {
      return false;
    }
    return true;
  }

  bool step_control(unsigned opcode) {
    if ((opcode & 0xf8) == 0x58) {  // pop
      set(extended(opcode, 1));
    } else if (among(opcode, {0x68, 0x6a})) {  // push constant
      position_ += opcode == 0x68 ? 4 : 1;
    } else if ((opcode & 0xf0) == 0x70) {
      branch(1);
    } else if (among(opcode, {0xe8, 0xe9, 0xeb, 0xc3})) {  // call, jmp, ret
      if (opcode != 0xc3) branch(opcode == 0xeb ? 1 : 4);
      values_ = {};
    } else if (opcode == 0xff) {
      constexpr unsigned kPush = 6;
      if ((operands().reg & 7) != kPush) values_ = {};
    } else {
      return (opcode & 0xf8) == 0x50 || among(opcode, {0x90, 0xc9});  // push, nop, leave
    }
    return true;
  }

  bool step_two_byte(unsigned opcode) {
    if ((opcode & 0xf0) == 0x80) {
      branch(4);
    } else if ((opcode & 0xf0) == 0x40 || among(opcode, {0xaf, 0xb6, 0xb7, 0xbe, 0xbf})) {
      set(operands().reg);
    } else if (opcode == 0x7e) {
      set(operands().other);
    } else if (among(opcode, {0x10, 0x11, 0x16, 0x1e, 0x1f, 0x28, 0x29, 0x57, 0x62, 0x6c, 0x6e,
                              0x6f, 0x7f, 0xd6, 0xef})) {  // vector moves and long nops
      operands();
    } else {
      return false;
    }
    return true;
  }

  std::string_view code_;
  std::size_t position_ = 0;
  unsigned rex_ = 0;
  bool narrow_ = false;
  std::array<std::optional<std::int64_t>, 16> values_;
  std::vector<std::size_t> jump_targets_;
};

}  // namespace

CallArguments constant_arguments(std::string_view before_call) {
  // Where instructions start is not known, but a wrong start soon falls into step or fails.
  for (std::size_t size = std::min(before_call.size(), kArgumentLookBack); size > 0; --size) {
    RegisterTracker tracker(before_call.substr(before_call.size() - size));
    if (tracker.run()) return tracker.arguments();
  }
  return {};
}

}  // namespace cuda_doctor::binaries
