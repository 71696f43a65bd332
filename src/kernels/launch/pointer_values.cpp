#include "kernels/launch/pointer_values.h"

#include <algorithm>
#include <bit>
#include <limits>

namespace cuda_doctor::pointers {
namespace {

using ValueKind = Value::Kind;

constexpr int kPointerBytes = 8;
constexpr std::int64_t kLowestOffset = std::numeric_limits<std::int64_t>::min();

// The number as a value of such a type as "s32"; unknown for a float.
Value as_type(std::uint64_t number, std::string_view type) {
  const int spare = 64 - ptx::bits_of_type(type);
  if (spare < 0 || spare == 64 || type.starts_with('f') || type.starts_with("bf")) return {};
  return Value::of(type.starts_with('s') ? static_cast<std::int64_t>(number << spare) >> spare
                                         : static_cast<std::int64_t>(number << spare >> spare));
}

bool takes_one_byte(const Value& value) {
  return value.is(ValueKind::number) || value.is(ValueKind::piece);
}

Value moved(Value pointer, Value offset, bool backwards) {
  if (offset.is(ValueKind::settled)) offset = {};
  if (!offset.is(ValueKind::number) && (backwards || !offset.is(ValueKind::unknown))) return {};
  if (pointer.is(ValueKind::host) || pointer.is(ValueKind::anywhere)) return pointer;
  if (!pointer.is(ValueKind::local)) return {};
  if (offset.is(ValueKind::unknown) || offset.number != static_cast<std::int32_t>(offset.number)) {
    return {ValueKind::anywhere, 0, pointer.object};
  }
  pointer.number += backwards ? -offset.number : offset.number;
  return pointer;
}

std::partial_ordering order_of(std::string_view type, std::uint64_t left, std::uint64_t right) {
  if (type == "f64") return std::bit_cast<double>(left) <=> std::bit_cast<double>(right);
  if (type == "f32") {
    return std::bit_cast<float>(static_cast<std::uint32_t>(left)) <=>
           std::bit_cast<float>(static_cast<std::uint32_t>(right));
  }
  const Value first = as_type(left, type);
  const Value second = as_type(right, type);
  if (!first.is(ValueKind::number)) return std::partial_ordering::unordered;
  if (type.starts_with('s')) return first.number <=> second.number;
  return static_cast<std::uint64_t>(first.number) <=> static_cast<std::uint64_t>(second.number);
}

Value compare(std::string_view test, std::string_view type, Value left, Value right) {
  // A pointer is not null, and an index is taken not to be negative: a count of 0 ends all work.
  const auto is_zero = [](const Value& value) { return value == Value::of(0); };
  const auto stand_in = [&](Value& value, bool is_below) {
    if (value.is(ValueKind::host) ||
        (value.is(ValueKind::unknown) && is_below && !type.starts_with('f')))
      value = Value::of(1);
  };
  if (is_zero(right)) stand_in(left, test == "lt" || test == "ge");
  if (is_zero(left)) stand_in(right, test == "gt" || test == "le");
  if (!left.is(ValueKind::number) || !right.is(ValueKind::number)) return {};
  const std::partial_ordering order = order_of(type, left.number, right.number);
  if (order == std::partial_ordering::unordered) return {};
  test = test.substr(0, 2);  // "neu" differs from "ne" only for a NaN
  if (test == "eq" || test == "ne") return Value::of(std::is_eq(order) == (test == "eq") ? 1 : 0);
  if (test == "lt" || test == "ge") return Value::of(std::is_lt(order) == (test == "lt") ? 1 : 0);
  if (test == "gt" || test == "le") return Value::of(std::is_gt(order) == (test == "gt") ? 1 : 0);
  return {};
}

Value combine(std::string_view name, std::string_view type, const Value& left, const Value& right) {
  const auto either_is = [&](std::int64_t number) {
    return left == Value::of(number) || right == Value::of(number);
  };
  if ((name == "and" || name == "mul") && either_is(0)) return as_type(0, type);
  if (name == "or" && type == "pred" && either_is(1)) return Value::of(1);
  if (!left.is(ValueKind::number) || !right.is(ValueKind::number)) {
    if (name == "sub") return moved(left, right, true);
    if (name != "add") return {};
    const Value sum = moved(left, right, false);
    return sum.is(ValueKind::unknown) ? moved(right, left, false) : sum;
  }
  const auto first = static_cast<std::uint64_t>(left.number);
  const auto second = static_cast<std::uint64_t>(right.number);
  if (name == "add") return as_type(first + second, type);
  if (name == "sub") return as_type(first - second, type);
  if (name == "mul") return as_type(first * second, type);
  if (name == "and") return as_type(first & second, type);
  if (name == "or") return as_type(first | second, type);
  if (name == "xor") return as_type(first ^ second, type);
  if (name == "shl" && second < 64) return as_type(first << second, type);
  return {};
}

Value worked_out(const ptx::Instruction& instruction, std::span<const Value> inputs) {
  const std::string_view name = instruction.name();
  const std::vector<std::string_view> modifiers = instruction.modifiers();
  if (modifiers.empty() || inputs.empty()) return {};
  const std::string_view type = modifiers.back();
  const Value& first = inputs[0];
  if (inputs.size() == 1) {
    if (!first.is(ValueKind::number)) {
      const bool keeps_pointer = name == "mov" || name == "cvta" ||
                                 (name == "cvt" && ptx::bits_of_type(modifiers[0]) == 64);
      return keeps_pointer ? first : Value{};
    }
    if (name == "mov" && type.starts_with('f')) return first;
    if (name == "mov" || name == "cvta") return as_type(first.number, type);
    if (name == "not") return as_type(~first.number, type);
    if (name != "cvt" || modifiers.size() != 2) return {};
    const Value source = as_type(first.number, type);
    return source.is(ValueKind::number) ? as_type(source.number, modifiers[0]) : source;
  }
  if (inputs.size() == 2) {
    if (name == "setp") return compare(modifiers[0], type, first, inputs[1]);
    const bool is_plain = modifiers.size() == 1 || modifiers[0] == "lo";
    return is_plain ? combine(name, type, first, inputs[1]) : Value{};
  }
  if (name == "mad") return moved(inputs[2], {}, false);
  if (name != "selp") return {};
  if (inputs[2].is(ValueKind::number)) return inputs[inputs[2].number != 0 ? 0 : 1];
  return first == inputs[1] ? first : Value{};
}

}  // namespace

Value compute(const ptx::Instruction& instruction, std::span<const Value> inputs) {
  const auto is_constant = [](const Value& input) {
    return input.is(ValueKind::number) || input.is(ValueKind::settled);
  };
  const Value value = worked_out(instruction, inputs);
  const bool is_settled = !inputs.empty() && std::ranges::all_of(inputs, is_constant);
  return value.is(ValueKind::unknown) && is_settled ? Value{ValueKind::settled} : value;
}

Value State::load(const Value& address, int size) const {
  if (!address.is(ValueKind::local) || size > kPointerBytes) return {};
  const auto cell_at = [&](int index) {
    const auto cell = cells.find({address.object, address.number + index});
    return cell == cells.end() ? Value{} : cell->second;
  };
  const Value first = cell_at(0);
  if (first.is(ValueKind::settled)) return first;
  if (!takes_one_byte(first)) return size == kPointerBytes ? first : Value{};
  std::uint64_t number = 0;
  for (int index = 0; index < size; ++index) {
    const Value cell = cell_at(index);
    const bool continues =
        first.is(ValueKind::number)
            ? cell.is(ValueKind::number)
            : cell == Value{ValueKind::piece, first.number + index, first.object};
    if (!continues) return {};
    number |= static_cast<std::uint64_t>(cell.number) << 8 * index;
  }
  if (first.is(ValueKind::number)) return Value::of(static_cast<std::int64_t>(number));
  return size == kPointerBytes ? Value{ValueKind::host, 0, first.object} : first;
}

void State::store(const Value& address, int size, const Value& value) {
  if (address.is(ValueKind::anywhere)) forget(address.object);
  if (!address.is(ValueKind::local)) return;
  for (int index = 1 - kPointerBytes; index < size; ++index) {
    const auto cell = cells.find({address.object, address.number + index});
    if (cell != cells.end() && (index >= 0 || !takes_one_byte(cell->second))) cells.erase(cell);
  }
  if (takes_one_byte(value) || value.is(ValueKind::host)) {
    for (int index = 0; index < std::min(size, kPointerBytes); ++index) {
      cells[{address.object, address.number + index}] =
          value.is(ValueKind::number) ? Value::of(value.number >> 8 * index & 0xff)
                                      : Value{ValueKind::piece, value.number + index, value.object};
    }
  } else if (value.is(ValueKind::settled)) {
    for (int index = 0; index < size; ++index)
      cells[{address.object, address.number + index}] = value;
  } else if (!value.is(ValueKind::unknown) && size == kPointerBytes) {
    cells[{address.object, address.number}] = value;
  }
}

void State::forget(int object) {
  cells.erase(cells.lower_bound({object, kLowestOffset}),
              cells.lower_bound({object + 1, kLowestOffset}));
}

void State::copy(int from, int to) {
  forget(to);
  for (auto cell = cells.lower_bound({from, kLowestOffset});
       cell != cells.end() && cell->first.first == from; ++cell) {
    cells[{to, cell->first.second}] = cell->second;
  }
}

bool State::meet(const State& other) {
  const auto keep_common = [](auto& own, const auto& others) {
    return std::erase_if(own, [&](const auto& entry) {
      const auto found = others.find(entry.first);
      return found == others.end() || found->second != entry.second;
    });
  };
  return keep_common(registers, other.registers) + keep_common(cells, other.cells) != 0;
}

}  // namespace cuda_doctor::pointers
