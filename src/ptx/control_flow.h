#pragma once

#include <vector>

#include "ptx/body.h"

namespace cuda_doctor::ptx {

// For each node, the nodes that its edges lead to.
using Graph = std::vector<std::vector<int>>;

struct Block {
  int begin = 0;  // instructions; never empty
  int end = 0;
};

// Blocks are in the order of the text, and the first is the entry. `ret`, `exit` and `trap` end a
// block. The successors of a guarded jump are its targets and then the next block.
struct ControlFlow {
  std::vector<Block> blocks;
  Graph successors;
};

ControlFlow control_flow_of(const Body& body);

Graph reversed(const Graph& graph);

// Whether each node is one of `starts` or can be reached from one.
std::vector<bool> reachable_from(const Graph& graph, std::vector<int> starts);

// For each node, the first other node on every way from it to a node without successors. kNone
// where those ways do not meet, or there is no such way.
std::vector<int> post_dominators(const Graph& graph);

}  // namespace cuda_doctor::ptx
