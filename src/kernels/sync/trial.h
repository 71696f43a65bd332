#pragma once

#include <set>
#include <vector>

#include "kernels/sync/notebook.h"

namespace cuda_doctor::lockstep {

inline constexpr std::size_t kMostArgumentsTried = 3;

// One run of one block. What is not given is unknown.
struct Trial {
  SyncLaunch launch;
  std::optional<ptx::Dim3> block_index;
  bool runs_everything = false;  // and not only what decides who meets whom
  std::int64_t steps = 0;        // the most that it may take
};

struct Shown {
  SyncFault fault;  // its premises are only the conditions
  Spot spot = kNone;
};

struct Outcome {
  bool is_finished = false;  // if not, it decides nothing, though its faults hold
  bool has_trapped = false;  // whatever the unknown values are
  std::int64_t steps = 0;
  std::vector<Shown> faults;
  std::set<Site> undecided;
  bool needs_everything = false;  // to see if threads do work, or if a value is used
  std::vector<Inputs> wanted;     // each would make known a condition that stood in the way
};

// Runs all threads of the block in lockstep. Threads that part at a branch run one side after the
// other and come together at its join; a branch on an unknown value is followed both ways.
Outcome run_trial(Notebook& notebook, const Trial& trial);

}  // namespace cuda_doctor::lockstep
