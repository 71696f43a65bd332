#pragma once

#include <map>
#include <utility>
#include <vector>

#include "kernels/sync/operation.h"
#include "ptx/control_flow.h"

namespace cuda_doctor::lockstep {

// What an operation may do, itself or in the functions that it calls: a bit for each.
using Effects = unsigned;
inline constexpr Effects kHasBarrier = 1;
inline constexpr Effects kHasWarpOperation = 2;
inline constexpr Effects kHidesCode = 4;  // it calls code that is not here and may hold either
inline constexpr Effects kMeets = kHasBarrier | kHasWarpOperation | kHidesCode;
inline constexpr Effects kStops = 8;    // `trap` or `exit`
inline constexpr Effects kWrites = 16;  // anywhere but to a variable of its own, by name
inline constexpr Effects kArrives = 32;
inline constexpr Effects kReadsThreadY = 64;

struct Block {
  int begin = 0;
  int end = 0;
  int next = kNone;     // kNone: the function ends, or the threads stop
  int taken = kNone;    // set only if it ends in a branch
  int join = kNone;     // where the two ways of the branch meet; kNone: at the function's end
  int leaving = kNone;  // `next` or `taken`, if threads that go there only finish, on their own
  bool is_in_loop = false;
};

// What a caller needs from a call, beside its barriers.
struct Wants {
  bool result = false;
  bool memory = false;  // what it stores through its arguments
  bool everything = false;

  auto operator<=>(const Wants&) const = default;  // NOLINT(modernize-use-nullptr)
};

// The part of a routine that has to be run.
struct Slice {
  struct Step {
    const Operation* operation;
    Wants wants;
  };

  std::vector<Step> steps;
  std::vector<int> first_step;  // for each block, and one more
  std::vector<bool> keeps_branch;
  // Where each register is kept; kNone if no step reads it. Those that outlive a block come first.
  std::vector<int> slots;
  int lasting_slots = 0;
  int slot_count = 0;
  std::vector<bool> needs_parameter;
  bool reads_memory = false;  // through its arguments
};

// A function, ready to be run. Its one way out is its last block.
struct Routine {
  const ptx::Function* function = nullptr;
  bool is_understood = false;  // if not, only its effects are set
  bool never_returns = false;
  Effects effects = 0;
  Effects library_effects = 0;  // those that it reaches without passing through the user's files
  Effects pointer_effects = 0;  // of its calls through pointers

  std::vector<Operation> operations;
  std::vector<Block> blocks;
  std::vector<ptx::Variable> variables;
  std::vector<ptx::Place> places;
  std::vector<Routine*> callees;
  int register_count = 0;

  // Each variable has a slot in the frame; the arguments of different calls share theirs.
  std::vector<int> variable_slots;
  // The sorted starts, as slot and offset, of the things whose address is taken.
  std::vector<std::pair<int, std::int64_t>> objects;

  ptx::Graph controllers;  // for each block, the branches that decide whether it runs
  std::map<Wants, Slice> slices;

  Effects effects_of(const Operation& operation) const;
  // The index in `objects` of the one that holds this byte.
  int object_at(int slot, std::int64_t offset) const;
};

// Sets `join`, `leaving`, `is_in_loop` and `controllers`, once the effects of callees are known.
void find_joins(Routine& routine);

// Whether some block that writes lies on both ways from a branch to its join.
bool ways_share_work(const Routine& routine, const Operation& branch);

// Cuts blocks short at calls that never return, and returns whether the last can still be reached.
bool cut_dead_ends(Routine& routine);

// Keeps what decides who reaches barriers, warp operations and traps, and with which masks.
const Slice& slice_of(Routine& routine, Wants wants);

}  // namespace cuda_doctor::lockstep
