#include "kernels/launch/data_flow.h"

#include <re2/re2.h>

#include <algorithm>

#include "util/text.h"

namespace cuda_doctor::gimple {
namespace {

constexpr std::size_t kLongestChain = 500;

bool is_match(std::string_view text, const RE2& pattern) {
  return RE2::FullMatch({text.data(), text.size()}, pattern);
}

// A temporary that is assigned once ends in its number. So may a variable, but that is declared.
bool is_temporary(std::string_view name, const std::set<std::string_view>& variables) {
  static const RE2 kNumbered(R"([^ *(\[>]*_\d+)", RE2::Latin1);
  static const RE2 kMadeUp(R"(_\d+|.*[.$].*)", RE2::Latin1);
  return is_match(name, kNumbered) && base_of(name).name == name &&
         (is_match(name, kMadeUp) || !variables.contains(name));
}

std::string_view without_cast(std::string_view text) {
  const bool is_cast = text.starts_with('(') && !text.starts_with("(*") && contains(text, ") ");
  return is_cast ? text.substr(text.rfind(") ") + 2) : text;
}

// It copies, frees or prints what it is given, or is std::vector's own.
bool cannot_register(std::string_view callee) {
  static const RE2 kHarmless(
      R"((__builtin_|__)?(mem(cpy|set|move|cmp)|str\w+|free|realloc|f?printf|fread|fwrite)(_chk)?|)"
      R"(cudaMem(cpy|set)\w*|_Zd[la]Pv\w*|_ZNK?St(6vector|12_Vector_base)\w+|__cuda_doctor_vector)");
  return is_match(callee, kHarmless);
}

}  // namespace

std::string_view kernel_marked_in(std::string_view body) {
  const std::size_t marker = body.find(kKernelMarker);
  if (marker == std::string_view::npos || contains(body, "\"@launch")) return "";
  body.remove_prefix(marker + kKernelMarker.size());
  return body.substr(0, body.find('"'));
}

DataFlow::DataFlow(const Function& function, const Symbols& symbols)
    : function_(function), symbols_(symbols) {
  const std::set<std::string_view> variables(function.variables.begin(), function.variables.end());
  for (const std::vector<Statement>& block : function.blocks) {
    for (const Statement& statement : block) {
      if (statement.result.empty()) continue;
      if (is_temporary(statement.result, variables) && !symbols.contains(statement.result)) {
        definitions_[statement.result] = &statement;
      }
      const Base target = base_of(statement.result);
      // What the runtime and the driver return is only a status.
      static const RE2 kCudaCall(R"(cu(da)?[A-Z]\w+)");
      const bool is_status =
          statement.kind == Statement::Kind::call && is_match(statement.text, kCudaCall);
      if (target.is_pointer || is_status) continue;
      const bool is_assignment = statement.kind == Statement::Kind::assignment;
      for (const std::string_view input :
           is_assignment ? Names{statement.text} : statement.operands) {
        for (const std::string_view name : names_in(input)) flows_.emplace(name, target.name);
      }
    }
  }
}

const Statement* DataFlow::definition_of(std::string_view operand) const {
  const auto found = definitions_.find(operand);
  return found == definitions_.end() ? nullptr : found->second;
}

std::string_view DataFlow::original_of(std::string_view operand) const {
  for (std::size_t step = 0; step < kLongestChain; ++step) {
    const Statement* definition = definition_of(operand);
    if (definition == nullptr) break;
    if (definition->kind == Statement::Kind::phi && definition->operands.size() == 1) {
      operand = definition->operands[0];
      continue;
    }
    const std::string_view source = without_cast(definition->text);
    const auto symbol = symbols_.find(source);
    const bool is_value = definition_of(source) != nullptr || source.ends_with("(D)") ||
                          number_of(source) ||
                          (symbol != symbols_.end() && symbol->second.is_function);
    if (definition->kind != Statement::Kind::assignment || !is_value) break;
    operand = source;
  }
  return operand;
}

std::set<std::string_view> DataFlow::spread(std::set<std::string_view> names) const {
  for (Names open(names.begin(), names.end()); !open.empty();) {
    const auto [begin, end] = flows_.equal_range(open.back());
    open.pop_back();
    for (auto flow = begin; flow != end; ++flow) {
      if (names.insert(flow->second).second) open.push_back(flow->second);
    }
  }
  return names;
}

void DataFlow::trace_vector(std::string_view elements, std::vector<Origin>& origins) const {
  std::set<std::string_view> seen;
  std::vector<Origin> blocks;
  if (!trace(elements, seen, blocks) || blocks.empty()) {
    const Statement* load = definition_of(elements);
    const bool is_loaded = load != nullptr && load->kind == Statement::Kind::assignment;
    blocks = {{HostMemory::vector, is_loaded ? base_of(load->text) : Base{elements, true}}};
  }
  for (const Origin& block : blocks) origins.push_back({HostMemory::vector, block.holder});
}

bool DataFlow::trace_call(const Statement& call, std::vector<Origin>& origins) const {
  static const RE2 kNew(R"(_Zn[wa]m(St11align_val_t)?(RKSt9nothrow_t)?)");
  static const RE2 kMalloc("(__builtin_)?([mcv]alloc|realloc|aligned_alloc|memalign|strdup)");
  const auto callee = symbols_.find(call.text);
  if (callee != symbols_.end() && callee->second.is_defined) return false;
  if (call.text == kVectorMarker && call.operands.size() == 1) {
    trace_vector(original_of(call.operands[0]), origins);
  } else if (is_match(call.text, kNew)) {
    origins.push_back({HostMemory::from_new, {call.result}});
  } else if (is_match(call.text, kMalloc)) {
    origins.push_back({HostMemory::from_malloc, {call.result}});
  } else if (call.text.starts_with("__builtin_alloca")) {
    origins.push_back({HostMemory::stack, {call.result}});
  } else {
    return false;
  }
  return true;
}

bool DataFlow::trace(std::string_view operand, std::set<std::string_view>& seen,
                     std::vector<Origin>& origins) const {
  if (operand == "0B" || !seen.insert(operand).second) return true;
  if (seen.size() > kLongestChain) return false;
  if (operand.starts_with('"') || operand.starts_with("&\"")) {
    origins.push_back({HostMemory::literal, {}});
    return true;
  }
  if (operand.starts_with('&')) {
    const Base base = base_of(operand.substr(1));
    if (base.is_pointer) return trace(base.name, seen, origins);
    const auto symbol = symbols_.find(base.name);
    const bool is_global = symbol != symbols_.end();
    if (base.name.empty() || (is_global && symbol->second.is_function)) return false;
    origins.push_back({is_global ? HostMemory::global : HostMemory::stack, base});
    return true;
  }
  const Statement* definition = definition_of(operand);
  if (definition == nullptr) return false;
  if (definition->kind == Statement::Kind::call) return trace_call(*definition, origins);
  if (definition->kind == Statement::Kind::phi) {
    return std::ranges::all_of(definition->operands,
                               [&](std::string_view input) { return trace(input, seen, origins); });
  }
  const std::string_view text = without_cast(definition->text);
  // A sum of two numbers may move a pointer into other memory; a pointer's own offset may not.
  const std::size_t plus = text.ends_with(']') ? std::string_view::npos : text.rfind(" + ");
  const std::string_view first = text.substr(0, plus);
  const Statement* source = definition_of(first);
  const bool is_number = source != nullptr && without_cast(source->text) != source->text &&
                         !contains(source->text, "*)");
  return (plus == std::string_view::npos || !is_number) && trace(first, seen, origins);
}

bool DataFlow::escapes(const Origin& origin) const {
  if (origin.holder.is_pointer || symbols_.contains(origin.holder.name)) return true;
  // What a variable on the stack holds may go anywhere; only its address matters.
  const bool is_variable =
      origin.memory == HostMemory::stack && !definitions_.contains(origin.holder.name);
  const auto takes_address = [&](std::string_view expression) {
    return expression.starts_with('&') && base_of(expression.substr(1)).name == origin.holder.name;
  };
  std::set<std::string_view> holders;
  if (!is_variable) holders.insert(origin.holder.name);
  for (const std::vector<Statement>& block : function_.blocks) {
    for (const Statement& statement : block) {
      if (takes_address(without_cast(statement.text)) ||
          std::ranges::any_of(statement.operands, takes_address)) {
        holders.insert(base_of(statement.result).name);
      }
    }
  }
  holders.erase("");
  holders = spread(std::move(holders));
  const auto is_held = [&](std::string_view expression) {
    return takes_address(expression) ||
           std::ranges::any_of(names_in(expression),
                               [&](std::string_view name) { return holders.contains(name); });
  };
  const auto lets_out = [&](const Statement& statement) {
    if (statement.kind == Statement::Kind::call) {
      const auto callee = symbols_.find(original_of(statement.text));
      const bool is_kernel =
          callee != symbols_.end() && !kernel_marked_in(callee->second.body).empty();
      return !is_kernel && !cannot_register(statement.text) &&
             std::ranges::any_of(statement.operands, is_held);
    }
    const bool is_store =
        statement.kind == Statement::Kind::assignment && base_of(statement.result).is_pointer;
    return (is_store || statement.kind == Statement::Kind::returns) && is_held(statement.text);
  };
  return std::ranges::any_of(holders, [&](auto name) { return symbols_.contains(name); }) ||
         std::ranges::any_of(function_.blocks, [&](const std::vector<Statement>& block) {
           return std::ranges::any_of(block, lets_out);
         });
}

std::optional<HostPointer> DataFlow::host_pointer(std::string_view operand) const {
  std::set<std::string_view> seen;
  std::vector<Origin> origins;
  if (!trace(operand, seen, origins) || origins.empty()) return std::nullopt;
  const Origin& first = origins[0];
  const bool is_named = first.memory == HostMemory::global ||
                        (first.memory == HostMemory::stack && !contains(first.holder.name, ".") &&
                         !definitions_.contains(first.holder.name));
  return HostPointer{
      .memory = first.memory,
      .name = std::string(is_named ? first.holder.name : ""),
      .escapes = std::ranges::any_of(origins, [&](const Origin& one) { return escapes(one); })};
}

}  // namespace cuda_doctor::gimple
