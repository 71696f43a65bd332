#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "ptx/module.h"

namespace cuda_doctor::ptx {

inline constexpr int kNone = -1;

struct Operand {
  enum class Kind : std::uint8_t {
    reg,        // `index` numbers the function's registers from 0
    variable,   // `index` is in Body::variables
    label,      // `index` is the instruction that follows it
    symbol,     // a name from outside the function: %tid.x, a module's variable, a function, `_`
    immediate,  // `value`; of a float, its bits
    list,       // {a, b}, (a, b) or a|b, in `elements`; also the labels of a .branchtargets
    other,      // an expression or a texture's coordinates; `elements` are the names in it
  };

  Kind kind = Kind::other;
  bool is_address = false;  // in brackets
  bool is_negated = false;  // after "!"
  int index = kNone;
  std::int64_t value = 0;  // after a name: the offset added to it
  std::string_view name;
  std::vector<Operand> elements;
};

struct Instruction {
  std::string_view opcode;  // with its modifiers: "ld.param.u32"
  std::vector<Operand> operands;
  int guard = kNone;  // the register after "@"
  bool is_guard_negated = false;
  int place = kNone;  // in Body::places

  std::string_view name() const { return opcode.substr(0, opcode.find_first_of(". \t\r\n")); }
  std::vector<std::string_view> modifiers() const;  // without their dots
};

struct Place {
  int file = 0;  // in Module::files
  int line = 0;
  int column = 0;
  int inlined_at = kNone;  // an earlier place: the call that this code was inlined for
};

// Names are resolved by scope, so two `param0` in two pairs of braces are two variables.
struct Body {
  std::vector<Instruction> instructions;  // the last is always an added `ret`
  std::vector<Variable> variables;        // the parameters, the results, then the body's own
  std::vector<Place> places;
  int register_count = 0;
  bool is_understood = true;  // if not, it has no instructions
};

// Takes any text. A function that is only declared is not understood.
Body read_body(const Function& function);

}  // namespace cuda_doctor::ptx
