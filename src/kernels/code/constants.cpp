#include "kernels/code/constants.h"

#include <algorithm>

#include "util/text.h"

namespace cuda_doctor {
namespace {

using Known = Reach::Value;

Known constant(std::int64_t number) {
  return {Known::Kind::constant, number};
}

Known compared(std::string_view how, std::int64_t left, std::int64_t right) {
  if (how == "eq" || how == "ne") return constant((left == right) == (how == "eq"));
  if (how == "lt" || how == "ge") return constant((left < right) == (how == "lt"));
  if (how == "gt" || how == "le") return constant((left > right) == (how == "gt"));
  return {};
}

Known of_predicates(std::string_view name, const std::vector<Known>& sources) {
  const bool left = sources[0].number != 0;
  const bool right = sources.back().number != 0;
  if (name == "mov" || name == "not") return constant(left == (name == "mov"));
  if (name == "and") return constant(left && right);
  if (name == "or") return constant(left || right);
  return name == "xor" ? constant(left != right) : Known();
}

}  // namespace

Reach::Value folded(const ptx::Instruction& instruction, const std::vector<Reach::Value>& sources) {
  const std::string_view name = instruction.name();
  if (sources.empty()) return {};
  if (sources[0].kind == Known::Kind::local_address) {
    return name == "mov" || name == "add" || name == "cvta" || name == "or" ? sources[0] : Known();
  }
  const auto is_constant = [](const Known& value) { return value.kind == Known::Kind::constant; };
  if (!std::ranges::all_of(sources, is_constant) || contains(instruction.opcode, ".f") ||
      contains(instruction.opcode, ".bf"))
    return {};
  if (instruction.opcode.ends_with(".pred")) return of_predicates(name, sources);
  if (name == "mov") return sources[0];
  // Numbers up to this mean the same whatever the sign of the type, and survive any conversion.
  const std::int64_t most = name == "cvt"                        ? INT8_MAX
                            : instruction.opcode.ends_with("16") ? INT16_MAX
                                                                 : INT32_MAX;
  const auto fits = [&](const Known& value) { return value.number >= 0 && value.number <= most; };
  if (!std::ranges::all_of(sources, fits)) return {};
  if (name == "cvt" && sources.size() == 1) return sources[0];
  if (name == "selp" && sources.size() == 3) return sources[sources[2].number != 0 ? 0 : 1];
  if (sources.size() != 2) return {};
  if (name == "and") return constant(sources[0].number & sources[1].number);
  return name == "setp"
             ? compared(instruction.modifiers().at(0), sources[0].number, sources[1].number)
             : Known();
}

}  // namespace cuda_doctor
