#include "ptx/calls.h"

#include <algorithm>

#include "ptx/scanner.h"

namespace cuda_doctor::ptx {

std::optional<Call> call_of(const Instruction& instruction) {
  if (instruction.name() != "call") return std::nullopt;
  std::span<const Operand> rest = instruction.operands;
  const auto take_list = [&] {
    if (rest.empty() || rest[0].kind != Operand::Kind::list) return std::span<const Operand>();
    const std::span<const Operand> list = rest[0].elements;
    rest = rest.subspan(1);
    return list;
  };
  Call call{take_list()};
  if (rest.empty()) return std::nullopt;
  call.target = rest.data();
  rest = rest.subspan(1);
  call.arguments = take_list();
  return call;
}

CallGraph call_graph_of(const Module& module) {
  const std::size_t count = module.functions.size();
  CallGraph graph{Graph(count), std::vector<bool>(count), std::vector<bool>(count)};
  const auto index_of = [&](std::string_view name) {
    const auto found = module.function_indexes.find(name);
    return found == module.function_indexes.end() ? kNone : static_cast<int>(found->second);
  };
  const auto note_address = [&](std::string_view name) {
    if (const int index = index_of(name); index != kNone) graph.is_address_taken[index] = true;
  };
  for (const Variable& variable : module.variables) {
    for (Scanner words(variable.initializer); !words.at_end();) note_address(words.take());
  }
  for (std::size_t caller = 0; caller < count; ++caller) {
    if (module.functions[caller].body.empty()) continue;
    const Body body = read_body(module.functions[caller]);
    graph.calls_indirectly[caller] = !body.is_understood;
    std::vector<int>& callees = graph.callees[caller];
    for (const Instruction& instruction : body.instructions) {
      if (const std::optional<Call> call = call_of(instruction)) {
        const int callee = index_of(call->target->name);
        if (callee == kNone) graph.calls_indirectly[caller] = true;
        if (callee != kNone) callees.push_back(callee);
        continue;
      }
      for (const Operand& operand : instruction.operands) {
        if (operand.kind == Operand::Kind::symbol) note_address(operand.name);
      }
    }
    std::ranges::sort(callees);
    callees.erase(std::unique(callees.begin(), callees.end()), callees.end());
  }
  return graph;
}

}  // namespace cuda_doctor::ptx
