#include "kernels/sync/routine.h"

#include <algorithm>

namespace cuda_doctor::lockstep {
namespace {

ptx::Graph graph_of(const Routine& routine) {
  ptx::Graph graph;
  graph.reserve(routine.blocks.size());
  for (const Block& block : routine.blocks) {
    std::vector<int>& successors = graph.emplace_back();
    for (const int next : {block.next, block.taken}) {
      if (next != kNone && next != block.leaving) successors.push_back(next);
    }
  }
  return graph;
}

std::vector<int> blocks_with(const Routine& routine, Effects effects) {
  std::vector<int> found;
  for (int index = 0; index < std::ssize(routine.blocks); ++index) {
    const auto first = routine.operations.begin();
    if (std::any_of(
            first + routine.blocks[index].begin, first + routine.blocks[index].end,
            [&](const Operation& one) { return (routine.effects_of(one) & effects) != 0; })) {
      found.push_back(index);
    }
  }
  return found;
}

// For each block, the last of the loops around it in the text; kNone outside loops.
std::vector<int> loop_ends(const ptx::Graph& graph) {
  std::vector<int> ends(graph.size(), kNone);
  for (int block = 0; block < std::ssize(graph); ++block) {
    for (const int next : graph[block]) {
      if (next <= block) ends[next] = block;
    }
  }
  for (int block = 1; block < std::ssize(graph); ++block) {
    if (ends[block - 1] >= block) ends[block] = std::max(ends[block], ends[block - 1]);
  }
  return ends;
}

// A `return` from a kernel is a jump to its end, perhaps after some work that no other thread comes
// to. The work after a loop is not of that kind: it is what every thread goes on to.
bool is_early_return(ptx::Graph& graph, int branch, int way_out, int loop_end,
                     const std::vector<int>& working) {
  const std::vector<bool> on_way_out = ptx::reachable_from(graph, {way_out});
  const std::vector<int> both = graph[branch];
  std::erase(graph[branch], way_out);
  const std::vector<bool> otherwise = ptx::reachable_from(graph, {0});
  graph[branch] = both;
  return std::ranges::none_of(working, [&](int block) {
    return on_way_out[block] && (otherwise[block] || (loop_end != kNone && block > loop_end));
  });
}

void find_leaving_ways(Routine& routine) {
  ptx::Graph graph = graph_of(routine);
  const ptx::Graph backward = ptx::reversed(graph);
  const std::vector<int> working = blocks_with(routine, kWrites);
  const std::vector<bool> works = ptx::reachable_from(backward, working);
  const std::vector<bool> meets = ptx::reachable_from(backward, blocks_with(routine, kMeets));
  const std::vector<bool> returns =
      ptx::reachable_from(backward, {static_cast<int>(graph.size()) - 1});
  const std::vector<int> joins = ptx::post_dominators(graph);
  const std::vector<int> ends = loop_ends(graph);
  for (int index = 0; index < std::ssize(graph); ++index) {
    Block& block = routine.blocks[index];
    block.is_in_loop = ends[index] != kNone;
    if (block.taken == kNone) continue;
    const auto leaves = [&](int way, int other) {
      if (meets[way]) return false;
      if (!returns[way]) return returns[other] || meets[other];
      if (!routine.function->is_kernel || (!returns[other] && !meets[other])) return false;
      return (joins[index] == kNone || meets[other] || !works[joins[index]]) &&
             is_early_return(graph, index, way, ends[index], working);
    };
    const bool next_leaves = leaves(block.next, block.taken);
    if (next_leaves != leaves(block.taken, block.next)) {
      block.leaving = next_leaves ? block.next : block.taken;
    }
  }
}

// A loop that is only left by returning gets an edge from its head to the end, so that the branches
// in it still have a join.
void open_endless_loops(ptx::Graph& graph) {
  std::vector<int> ends;
  for (int block = 0; block < std::ssize(graph); ++block) {
    if (graph[block].empty()) ends.push_back(block);
  }
  const ptx::Graph backward = ptx::reversed(graph);
  std::vector<bool> can_end = ptx::reachable_from(backward, ends);
  const int last = static_cast<int>(graph.size()) - 1;
  for (int block = last; block >= 0; --block) {
    if (can_end[block]) continue;
    const int head = std::ranges::min(graph[block]);
    if (head > block) continue;
    graph[head].push_back(last);
    ends.push_back(head);
    can_end = ptx::reachable_from(backward, ends);
  }
}

}  // namespace

Effects Routine::effects_of(const Operation& operation) const {
  const Code code = operation.code;
  if (code == Code::call) return operation.callee ? operation.callee->effects : pointer_effects;
  if (code == Code::trap || code == Code::exit) return kStops;
  if (code == Code::write) return kWrites;
  if (code == Code::store) return operation.inputs[0].kind == Input::Kind::frame ? 0 : kWrites;
  if (code == Code::barrier_arrive) return kHasBarrier | kArrives;
  if (is_barrier(code)) return kHasBarrier;
  if (is_warp_operation(code)) return kHasWarpOperation;
  const bool reads_y = operation.inputs.size() == 1 && operation.inputs[0].index > 0 &&
                       operation.inputs[0].kind == Input::Kind::thread_index;
  return reads_y ? kReadsThreadY : 0;
}

int Routine::object_at(int slot, std::int64_t offset) const {
  const auto after =
      std::ranges::upper_bound(objects, std::pair(slot, std::max<std::int64_t>(offset, 0)));
  return static_cast<int>(after - objects.begin()) - 1;
}

bool ways_share_work(const Routine& routine, const Operation& branch) {
  const auto end = static_cast<int>(&branch - routine.operations.data()) + 1;
  const auto block = std::ranges::find(routine.blocks, end, &Block::end);
  ptx::Graph graph = graph_of(routine);
  graph[block - routine.blocks.begin()].clear();
  if (block->join != kNone) graph[block->join].clear();
  const std::vector<bool> on_one = ptx::reachable_from(graph, {block->next});
  const std::vector<bool> on_other = ptx::reachable_from(graph, {block->taken});
  return std::ranges::any_of(blocks_with(routine, kWrites | kMeets), [&](int index) {
    return index != block->join && on_one[index] && on_other[index];
  });
}

bool cut_dead_ends(Routine& routine) {
  const auto stops = [](const Operation& one) { return one.callee && one.callee->never_returns; };
  for (Block& block : routine.blocks) {
    const auto first = routine.operations.begin();
    const auto stop = std::find_if(first + block.begin, first + block.end, stops);
    if (stop != first + block.end) block = {block.begin, static_cast<int>(stop - first) + 1};
  }
  return ptx::reachable_from(graph_of(routine), {0}).back();
}

void find_joins(Routine& routine) {
  find_leaving_ways(routine);
  ptx::Graph graph = graph_of(routine);
  open_endless_loops(graph);
  const std::vector<int> joins = ptx::post_dominators(graph);
  routine.controllers.resize(graph.size());
  for (int index = 0; index < std::ssize(graph); ++index) {
    routine.blocks[index].join = joins[index];
    for (int block : graph[index]) {
      for (; block != joins[index] && block != kNone; block = joins[block]) {
        routine.controllers[block].push_back(index);
      }
    }
  }
}

}  // namespace cuda_doctor::lockstep
