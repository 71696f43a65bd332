#include "kernels/launch/guards.h"

#include <re2/re2.h>

#include <algorithm>

namespace cuda_doctor::gimple {
namespace {

bool is_device_query(std::string_view name) {
  static const RE2 kQuery(
      R"(cudaGetDeviceProperties\w*|cu(da)?(Device|Func|Pointer)GetAttributes?|cu(da)?Occupancy\w+|)"
      "cuDeviceComputeCapability");
  return name.starts_with("cu") && RE2::FullMatch({name.data(), name.size()}, kQuery);
}

// The smallest limit of a launch.
constexpr std::int64_t kSmallestBound = 64;

// What the queries in a function write or return, and all that follows from it.
std::set<std::string_view> answers_in(const Function& function, const DataFlow& flow,
                                      const std::set<std::string_view>& queries) {
  std::set<std::string_view> answers;
  for (const std::vector<Statement>& block : function.blocks) {
    for (const Statement& call : block) {
      if (call.kind != Statement::Kind::call) continue;
      if (!queries.contains(call.text)) continue;
      // The status of the runtime's own query says nothing about the GPU.
      if (!is_device_query(call.text)) answers.insert(base_of(call.result).name);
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

std::set<std::string_view> opt_in_statuses(const Function& function, const DataFlow& flow) {
  std::set<std::string_view> statuses;
  for (const std::vector<Statement>& block : function.blocks) {
    for (const Statement& call : block) {
      if (call.text == "cudaFuncSetAttribute" && !call.result.empty()) statuses.insert(call.result);
    }
  }
  return flow.spread(std::move(statuses));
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
  const std::set<std::string_view> statuses = opt_in_statuses(function, flow);
  const std::vector<bool> may_return =
      ptx::reachable_from(ptx::reversed(function.successors), function.returning);
  std::vector<LaunchGuards> guards(function.blocks.size());
  ptx::Graph graph = function.successors;
  for (std::size_t index = 0; index < guards.size(); ++index) {
    const std::vector<Statement>& block = function.blocks[index];
    if (block.empty() || block.back().kind != Statement::Kind::condition) continue;
    LaunchGuards guard = guard_of(block.back(), answers);
    const std::vector<int>& ways = function.successors[index];
    // A program that lives on after a refused opt-in has asked the GPU too.
    if (guard_of(block.back(), statuses).asks_device &&
        std::ranges::all_of(ways, [&](int way) { return may_return[way]; })) {
      guard.asks_device = true;
    }
    if (!guard.asks_device && guard.bounds.empty()) continue;
    // It guards what only some of its ways reach without passing it again.
    graph[index].clear();
    std::vector<std::vector<int>> ways_to(guards.size());
    for (const int way : ways) {
      const std::vector<bool> reached = ptx::reachable_from(graph, {way});
      for (std::size_t other = 0; other < guards.size(); ++other) {
        if (reached[other]) ways_to[other].push_back(way);
      }
    }
    graph[index] = ways;
    if (!ways_to[index].empty() && tests_counter(block.back(), flow)) guard.bounds.clear();
    for (std::size_t other = 0; other < guards.size(); ++other) {
      if (ways_to[other].empty() || ways_to[other].size() == ways.size()) continue;
      guards[other].add(guard);
      if (!guard.asks_device) continue;
      for (const int way : ways_to[other]) guards[other].device_ways.emplace(index, way);
    }
  }
  return guards;
}

void drop_idle_guards(std::span<HostLaunch> launches) {
  // gcc often loses sight of the sizes in a cudaLaunchConfig_t.
  const auto is_hidden = [](const HostLaunch& launch) { return launch.block == LaunchSize{}; };
  for (HostLaunch& launch : launches) {
    const std::set<std::pair<int, int>>& own = launch.guards.device_ways;
    std::set<int> conditions;
    for (const auto& way : own) conditions.insert(way.first);
    for (const HostLaunch& other : launches) {
      if (other.kernel != launch.kernel || other.pointers != launch.pointers ||
          other.shared_bytes != launch.shared_bytes ||
          (other.block != launch.block && !is_hidden(other))) {
        continue;
      }
      for (const auto& way : other.guards.device_ways) {
        if (!own.contains(way)) conditions.erase(way.first);
      }
    }
    launch.guards.asks_device = !conditions.empty();
  }
}

}  // namespace cuda_doctor::gimple
