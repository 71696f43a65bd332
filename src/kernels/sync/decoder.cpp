#include "kernels/sync/decoder.h"

#include <algorithm>

#include "kernels/sync/opcodes.h"
#include "ptx/calls.h"

namespace cuda_doctor::lockstep {
namespace {

using OperandKind = ptx::Operand::Kind;

bool is_stack_pointer(const ptx::Operand& operand) {
  return operand.name == "%SP" || operand.name == "%SPL";
}

Input special_register(std::string_view name) {
  using Kind = Input::Kind;
  static const std::unordered_map<std::string_view, Kind> kKinds{
      {"%tid", Kind::thread_index},
      {"%ntid", Kind::block_size},
      {"%ctaid", Kind::block_index},
      {"%nctaid", Kind::grid_size},
      {"%laneid", Kind::lane},
      {"%lanemask_lt", Kind::lanes_below},
      {"%lanemask_le", Kind::lanes_up_to},
      {"%lanemask_gt", Kind::lanes_above},
      {"%lanemask_ge", Kind::lanes_from},
      {"%lanemask_eq", Kind::own_lane}};
  const std::size_t dot = name.find('.');
  const int axis = dot == std::string_view::npos ? 0 : name.back() - 'x';
  const auto known = kKinds.find(name.substr(0, dot));
  if (known != kKinds.end() && axis >= 0 && axis < 3) return {.kind = known->second, .index = axis};
  const bool is_uniform = name.starts_with("%envreg") || name.starts_with("%cluster") ||
                          name.starts_with("%n") || name.find("smem") != std::string_view::npos;
  return {is_uniform ? Kind::uniform : Kind::varying};
}

// False for a destination that is no whole register.
bool add_outputs(const ptx::Operand& operand, Operation& operation) {
  if (operand.kind == OperandKind::reg || operand.name == "_") {
    operation.outputs.push_back(operand.index);
    return true;
  }
  if (operand.kind != OperandKind::list) operation.code = Code::foreign;
  return operand.kind != OperandKind::variable &&
         std::ranges::all_of(operand.elements,
                             [&](const auto& element) { return add_outputs(element, operation); });
}

std::size_t input_count(Code code) {
  switch (code) {
    case Code::absolute:
    case Code::negate:
    case Code::bit_not:
    case Code::count_ones:
    case Code::leading_zeros:
    case Code::reverse_bits:
    case Code::find_bit:
    case Code::convert:
      return 1;
    case Code::extract_bits:
    case Code::permute_bytes:
    case Code::select:
      return 3;
    default:
      return 2;
  }
}

// Puts the inputs in the order that Code promises. False if they are not as PTX has them.
bool arrange(Operation& operation) {
  Code& code = operation.code;
  std::vector<Input>& inputs = operation.inputs;
  const std::size_t outputs = operation.outputs.size();
  if (code == Code::copy && (inputs.size() != 1 || outputs != 1)) {
    const std::size_t parts = std::max(inputs.size(), outputs);
    const bool is_plain = std::min(inputs.size(), outputs) == 1 && parts <= 4 && parts != 3 &&
                          operation.bits >= 16 && operation.bits <= 64;
    code = !is_plain ? Code::pure : outputs == 1 ? Code::pack : Code::unpack;
    operation.result_bits = operation.bits;
    if (is_plain) operation.bits /= parts;
  } else if (is_arithmetic(code) || code == Code::select) {
    const bool has_addend = operation.opcode.starts_with("mad");
    if (outputs != 1 || inputs.size() != (has_addend ? 3 : input_count(code))) code = Code::pure;
  } else if (code == Code::load || code == Code::store) {
    return !inputs.empty();
  } else if (is_barrier(code)) {
    operation.has_data = code >= Code::barrier_count;
    operation.has_count = inputs.size() == (operation.has_data ? 3 : 2);
    return inputs.size() == 1U + operation.has_data + operation.has_count;
  } else if (is_warp_operation(code)) {
    operation.has_data = inputs.size() > 1;
    if (operation.has_data) std::swap(inputs.front(), inputs.back());
    return is_shuffle(code)
               ? inputs.size() == 4 && outputs > 0
               : inputs.size() == 2 || (inputs.size() == 1 && code == Code::other_warp);
  }
  return true;
}

}  // namespace

Decoder::Decoder(const ptx::Module& module) {
  for (const ptx::Variable& variable : module.variables) {
    if (variable.space == ptx::Space::shared) shared_names_.insert(variable.name);
  }
}

Input Decoder::input_of(const ptx::Operand& operand) const {
  using Kind = Input::Kind;
  switch (operand.kind) {
    case OperandKind::reg:
      if (depot_ != kNone && is_stack_pointer(operand)) {
        return {Kind::frame, false, depot_, operand.value};
      }
      return {Kind::reg, operand.is_negated, operand.index, operand.value};
    case OperandKind::immediate:
      return {Kind::number, operand.is_negated, kNone, operand.value};
    case OperandKind::variable:
      switch (body_->variables[operand.index].space) {
        case ptx::Space::local:
        case ptx::Space::param:
          return {Kind::frame, false, operand.index, operand.value};
        case ptx::Space::shared:
          return {Kind::shared_address};
        default:
          return {Kind::varying};
      }
    case OperandKind::symbol:
      if (operand.name.starts_with('%')) return special_register(operand.name);
      return {shared_names_.contains(operand.name) ? Kind::shared_address : Kind::uniform};
    default:
      return {operand.elements.empty() ? Kind::uniform : Kind::varying};
  }
}

void Decoder::add_inputs(const ptx::Operand& operand, Operation& operation) const {
  if (operand.kind != OperandKind::list) operation.inputs.push_back(input_of(operand));
  if (operand.kind != OperandKind::list) return;
  for (const ptx::Operand& element : operand.elements)
    operation.inputs.push_back(input_of(element));
}

bool Decoder::take_operands(const ptx::Instruction& instruction, Operation& operation) const {
  std::span<const ptx::Operand> rest = instruction.operands;
  const bool only_reads = operation.code == Code::barrier ||
                          operation.code == Code::barrier_arrive ||
                          (operation.code == Code::other_warp && instruction.name() == "bar");
  if (!rest.empty() && !rest[0].is_address && !only_reads) {
    if (!add_outputs(rest[0], operation)) return false;
    rest = rest.subspan(1);
  }
  // What follows the address and the data is a cache policy.
  if (operation.code == Code::load && rest.size() > 1) rest = rest.first(1);
  if (operation.code == Code::store && rest.size() > 2) rest = rest.first(2);
  operation.inputs.reserve(rest.size());
  for (const ptx::Operand& operand : rest) add_inputs(operand, operation);
  return arrange(operation);
}

std::optional<Operation> Decoder::decode(const ptx::Instruction& instruction) {
  const auto [known, is_new] = by_opcode_.try_emplace(instruction.opcode);
  if (is_new) known->second = operation_named(instruction);
  if (!known->second) return std::nullopt;
  Operation operation = *known->second;
  operation.place = instruction.place;
  if (operation.code == Code::jump && instruction.guard != kNone) {
    operation.code = Code::branch;
    operation.inputs = {{Input::Kind::reg, instruction.is_guard_negated, instruction.guard}};
  } else if (operation.code == Code::call) {
    const std::optional<ptx::Call> call = ptx::call_of(instruction);
    if (!call || call->results.size() > 1) return std::nullopt;
    for (const ptx::Operand& argument : call->arguments) add_inputs(argument, operation);
    for (const ptx::Operand& result : call->results) add_inputs(result, operation);
    operation.has_result = !call->results.empty();
    const auto is_variable = [](const Input& input) { return input.kind == Input::Kind::frame; };
    if (!std::ranges::all_of(operation.inputs, is_variable)) return std::nullopt;
  } else if (operation.code != Code::jump && operation.code != Code::nothing) {
    if (!take_operands(instruction, operation)) return std::nullopt;
  }
  // `add %rd1, %SP, 48` is how a local's address is taken.
  if (std::vector<Input>& inputs = operation.inputs; operation.code == Code::add &&
                                                     inputs[0].kind == Input::Kind::frame &&
                                                     inputs[1].kind == Input::Kind::number) {
    operation.code = Code::copy;
    inputs[0].value = inputs[1].value;
    inputs.pop_back();
  }
  return operation;
}

std::optional<std::vector<Operation>> Decoder::decode(const ptx::Body& body) {
  body_ = &body;
  const auto depot = std::ranges::find_if(body.variables, [](const ptx::Variable& variable) {
    return variable.space == ptx::Space::local && variable.name.starts_with("__local_depot");
  });
  depot_ = depot == body.variables.end() ? kNone : static_cast<int>(depot - body.variables.begin());
  std::vector<Operation> operations;
  operations.reserve(body.instructions.size());
  for (const ptx::Instruction& instruction : body.instructions) {
    std::optional<Operation> operation = decode(instruction);
    if (!operation) return std::nullopt;
    operations.push_back(std::move(*operation));
  }
  return operations;
}

}  // namespace cuda_doctor::lockstep
