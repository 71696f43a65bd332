#include "ptx/control_flow.h"

#include <utility>

namespace cuda_doctor::ptx {
namespace {

bool is_jump(std::string_view name) {
  return name == "bra" || name == "brx";
}

bool ends_block(std::string_view name) {
  return is_jump(name) || name == "ret" || name == "exit" || name == "trap";
}

std::vector<int> targets_of(const Instruction& instruction) {
  if (!is_jump(instruction.name())) return {};
  const Operand& target = instruction.operands.back();
  if (target.kind == Operand::Kind::label) return {target.index};
  std::vector<int> targets;
  targets.reserve(target.elements.size());
  for (const Operand& element : target.elements) targets.push_back(element.index);
  return targets;
}

std::vector<int> post_order(const Graph& graph, int root) {
  std::vector<int> order;
  std::vector<bool> seen(graph.size());
  std::vector<std::pair<int, std::size_t>> path{{root, 0}};
  while (!path.empty()) {
    const auto [node, edge] = path.back();
    ++path.back().second;
    if (edge == graph[node].size()) {
      order.push_back(node);
      path.pop_back();
    } else if (const int next = graph[node][edge]; !seen[next]) {
      seen[next] = true;
      path.emplace_back(next, 0);
    }
  }
  return order;
}

}  // namespace

ControlFlow control_flow_of(const Body& body) {
  const int count = static_cast<int>(body.instructions.size());
  std::vector<bool> starts_block(count + 1);
  starts_block[0] = true;
  for (int at = 0; at < count; ++at) {
    if (!ends_block(body.instructions[at].name())) continue;
    starts_block[at + 1] = true;
    for (const int target : targets_of(body.instructions[at])) starts_block[target] = true;
  }
  ControlFlow flow;
  std::vector<int> block_of(count);
  for (int at = 0; at < count; ++at) {
    if (starts_block[at]) flow.blocks.push_back({at, at});
    ++flow.blocks.back().end;
    block_of[at] = static_cast<int>(flow.blocks.size()) - 1;
  }
  for (const Block& block : flow.blocks) {
    const Instruction& last = body.instructions[block.end - 1];
    std::vector<int>& successors = flow.successors.emplace_back(targets_of(last));
    if (last.guard != kNone || !ends_block(last.name())) successors.push_back(block.end);
    for (int& successor : successors) successor = block_of[successor];
  }
  return flow;
}

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (int node = 0; node < std::ssize(graph); ++node) {
    for (const int next : graph[node]) result[next].push_back(node);
  }
  return result;
}

std::vector<bool> reachable_from(const Graph& graph, std::vector<int> starts) {
  std::vector<bool> reached(graph.size());
  while (!starts.empty()) {
    const int node = starts.back();
    starts.pop_back();
    if (reached[node]) continue;
    reached[node] = true;
    starts.insert(starts.end(), graph[node].begin(), graph[node].end());
  }
  return reached;
}

// The iteration of Cooper, Harvey and Kennedy, on the reversed graph with one added end.
std::vector<int> post_dominators(const Graph& graph) {
  const int end = static_cast<int>(graph.size());
  Graph backward = reversed(graph);
  backward.emplace_back();
  for (int node = 0; node < end; ++node) {
    if (graph[node].empty()) backward[end].push_back(node);
  }
  const std::vector<int> order = post_order(backward, end);
  std::vector<int> rank(end + 1);
  for (int at = 0; at < std::ssize(order); ++at) rank[order[at]] = at;

  std::vector<int> parent(end + 1, kNone);
  parent[end] = end;
  const auto meet = [&](int a, int b) {
    while (a != b) {
      int& lower = rank[a] < rank[b] ? a : b;
      lower = parent[lower];
    }
    return a;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (auto node = order.rbegin() + 1; node != order.rend(); ++node) {
      int found = graph[*node].empty() ? end : kNone;
      for (const int next : graph[*node]) {
        if (parent[next] != kNone) found = found == kNone ? next : meet(found, next);
      }
      changed = std::exchange(parent[*node], found) != found || changed;
    }
  }
  parent.pop_back();
  for (int& node : parent) node = node == end ? kNone : node;
  return parent;
}

}  // namespace cuda_doctor::ptx
