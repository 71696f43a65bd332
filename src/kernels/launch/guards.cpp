#include "kernels/launch/guards.h"

#include <re2/re2.h>

#include <algorithm>

namespace cuda_doctor::gimple {
namespace {

// The smallest limit of a launch.
constexpr std::int64_t kSmallestBound = 64;

// What the queries in a function write or return, and all that follows from it.
std::set<std::string_view> answers_in(const Function& function, const DataFlow& flow,
                                      const std::set<std::string_view>& queries) {
  std::set<std::string_view> answers;
  for (const std::vector<Statement>& block : function.blocks) {
    for (const Statement& call : block) {
      if (call.kind != Statement::Kind::call) continue;
      const bool is_query = queries.contains(call.text);
      // A query's own status says nothing about the GPU, but that of an opt-in does.
      if (call.text == "cudaFuncSetAttribute" || (is_query && !is_device_query(call.text))) {
        answers.insert(base_of(call.result).name);
      }
      if (!is_query) continue;
      for (const std::string_view operand : call.operands) {
        const Statement* source = flow.definition_of(operand);
        const bool is_address = source != nullptr && source->text.starts_with('&');
        const std::string_view address = is_address ? source->text : operand;
        if (address.starts_with('&')) answers.insert(base_of(address.substr(1)).name);
      }
    }
  }
  answers.erase("");
  return flow.spread(std::move(answers));
}

LaunchGuards guard_of(const Statement& condition, const std::set<std::string_view>& answers) {
  LaunchGuards guard;
  for (const std::string_view operand : condition.operands) {
    const std::optional<std::int64_t> number = number_of(operand);
    if (number && *number >= kSmallestBound) guard.bounds.insert(*number);
    guard.asks_device = guard.asks_device || answers.contains(operand);
  }
  return guard;
}

// If it stands in a loop, that is: what it compares is a merge of values, or a step from one.
bool tests_counter(const Statement& condition, const DataFlow& flow) {
  return std::ranges::any_of(condition.operands, [&](std::string_view operand) {
    const Statement* source = flow.definition_of(flow.original_of(operand));
    return source != nullptr && (source->kind == Statement::Kind::phi ||
                                 number_of(source->text.substr(source->text.rfind(' ') + 1)));
  });
}

}  // namespace

bool is_device_query(std::string_view name) {
  static const RE2 kQuery(
      R"(cudaGetDeviceProperties\w*|cu(da)?(Device|Func|Pointer)GetAttributes?|cu(da)?Occupancy\w+|)"
      "cuDeviceComputeCapability");
  return name.starts_with("cu") && RE2::FullMatch({name.data(), name.size()}, kQuery);
}

std::set<std::string_view> device_queries(const Symbols& symbols) {
  std::multimap<std::string_view, std::string_view> callers;
  Names open;
  for (const auto& [name, symbol] : symbols) {
    for (const std::string_view callee : symbol.callees) callers.emplace(callee, name);
    if (is_device_query(name)) open.push_back(name);
  }
  std::set<std::string_view> queries(open.begin(), open.end());
  while (!open.empty()) {
    const auto [begin, end] = callers.equal_range(open.back());
    open.pop_back();
    for (auto call = begin; call != end; ++call) {
      if (queries.insert(call->second).second) open.push_back(call->second);
    }
  }
  return queries;
}

std::vector<LaunchGuards> guards_of_blocks(const Function& function, const DataFlow& flow,
                                           const std::set<std::string_view>& queries) {
  const std::set<std::string_view> answers = answers_in(function, flow, queries);
  std::vector<LaunchGuards> guards(function.blocks.size());
  ptx::Graph graph = function.successors;
  for (std::size_t index = 0; index < guards.size(); ++index) {
    const std::vector<Statement>& block = function.blocks[index];
    if (block.empty() || block.back().kind != Statement::Kind::condition) continue;
    LaunchGuards guard = guard_of(block.back(), answers);
    if (!guard.asks_device && guard.bounds.empty()) continue;
    // It guards what only some of its ways reach without passing it again.
    const std::vector<int>& ways = function.successors[index];
    graph[index].clear();
    std::vector<std::size_t> ways_to(guards.size());
    for (const int way : ways) {
      const std::vector<bool> reached = ptx::reachable_from(graph, {way});
      for (std::size_t other = 0; other < guards.size(); ++other) ways_to[other] += reached[other];
    }
    graph[index] = ways;
    if (ways_to[index] != 0 && tests_counter(block.back(), flow)) guard.bounds.clear();
    for (std::size_t other = 0; other < guards.size(); ++other) {
      if (ways_to[other] != 0 && ways_to[other] != ways.size()) guards[other].add(guard);
    }
  }
  return guards;
}

}  // namespace cuda_doctor::gimple
