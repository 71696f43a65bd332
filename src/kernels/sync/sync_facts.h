#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "finding/finding.h"
#include "ptx/module.h"

namespace cuda_doctor {

// An integer in a kernel's parameters: a whole parameter, or a member of one.
struct ArgumentValue {
  int parameter = 0;  // from 0
  int offset = 0;     // in bytes, within the parameter
  int size = 4;       // in bytes, up to 8
  std::int64_t value = 0;

  auto operator<=>(const ArgumentValue&) const = default;  // NOLINT(modernize-use-nullptr)
};

// What is constant at a launch. Anything may be left out.
struct SyncLaunch {
  std::optional<ptx::Dim3> block;
  std::optional<ptx::Dim3> grid;
  std::vector<ArgumentValue> arguments;
};

// What had to be supposed, beyond the launch, to show a fault.
struct SyncPremises {
  bool block_size = false;               // not known; every size that was tried shows the fault
  bool block_index = false;              // that the grid reaches SyncFault::block_index
  std::optional<ptx::Dim3> grid;         // not known, and the fault was shown with this one
  std::vector<ArgumentValue> arguments;  // likewise
  std::vector<Location> conditions;      // not known, and they must lead to the fault

  std::size_t count() const {
    return arguments.size() + conditions.size() + (block_size ? 1 : 0) + (block_index ? 1 : 0) +
           (grid ? 1 : 0);
  }
};

struct SyncFault {
  enum class Kind : std::uint8_t {
    barrier_skipped,  // `thread` reaches it more often than `other_thread`, which runs on
    barriers_differ,  // the two are in one warp; `other_thread` waits at `other_place`
    barrier_short,    // `arrived` of `expected` come; `other_thread` waits at `other_place`
    lanes_missing,    // `mask` names `lanes`, which run on without arriving
    lane_read,        // `thread` reads from `other_thread`; the value is stored at `other_place`
  };

  Kind kind = Kind::barrier_skipped;
  std::string operation;  // as in the source: "__shfl_down_sync"

  // Places are in the user's files, never in the toolkit's. PTX without .loc gives none.
  std::optional<Location> place;
  std::vector<Location> calls;        // that lead from the kernel to `place`, innermost first
  std::optional<Location> condition;  // the one that parts the two threads
  std::optional<Location> other_place;

  ptx::Dim3 block;
  std::optional<ptx::Dim3> block_index;  // none: any block
  int thread = 0;                        // counted through the block, x first
  int other_thread = 0;                  // past the block's end for a lane that does not exist

  // How often each of the two reaches the barrier; both 0 where that depends on unknown values.
  std::int64_t times = 0;
  std::int64_t other_times = 0;
  std::int64_t arrived = 0;
  std::int64_t expected = 0;
  std::uint32_t mask = 0;
  std::uint32_t lanes = 0;

  SyncPremises premises;

  bool is_of_warp() const { return kind == Kind::lanes_missing || kind == Kind::lane_read; }
  // Of `other_thread`.
  bool is_past_block() const { return other_thread >= block.x * block.y * block.z; }
  bool is_outside_mask() const { return (mask >> other_thread % 32 & 1) == 0; }
};

// Of the places in the user's code that a kernel reaches. A call into the toolkit is one place.
struct SyncTally {
  int decided = 0;  // shown right, or shown faulty
  int undecided = 0;
};

struct SyncFacts {
  std::vector<SyncFault> faults;  // one for each condition that parts threads
  SyncTally barriers;
  SyncTally warp_operations;
};

}  // namespace cuda_doctor
