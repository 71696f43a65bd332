#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "kernels/sync/local_memory.h"
#include "kernels/sync/notebook.h"

namespace cuda_doctor::lockstep {

// Threads meet if they use one barrier number, or one kind of warp operation with one mask.
struct Channel {
  std::string_view warp_opcode;  // empty for a barrier
  std::uint32_t number = 0;

  bool operator==(const Channel&) const = default;
  bool is_of_warp() const { return !warp_opcode.empty(); }
  // How far unknown conditions may differ before nobody can tell who arrives.
  Spread tolerated() const { return is_of_warp() ? Spread::warp : Spread::block; }
};

// The unknown conditions that a point of the run lies behind.
struct Assumptions {
  std::map<Spot, Inputs> branches;

  void add(const Assumptions& more) {
    for (const auto& [branch, inputs] : more.branches) branches[branch] |= inputs;
  }
};

// A meeting that some threads have yet to come to. They may still do so on their side of a branch,
// or exit. It is a fault once they do other work together with those that did come.
struct Debt {
  int number = 0;
  Channel channel;
  Spot spot = kNone;
  Spot parting = kNone;
  ThreadSet arrived;
  ThreadSet missing;
  ThreadSet rejoined;
  ThreadSet worked;
  Assumptions assumed;
  Assumptions assumed_for_work;
  // Split::number of the innermost unknown branch at the time, or 0. kNone if it may stand for any
  // number of meetings.
  int under = 0;
};

// What concerns the whole block. It passes through both sides of a branch in turn.
struct Ledger {
  ThreadSet alive;
  Doubt gone;  // which of them may have exited all the same
  std::vector<Debt> debts;
  // Whether count was lost of barriers and of warp operations, since all last met.
  std::array<bool, 2> is_lost{};

  void lose_count(bool of_warps);
  // With the ledger of the other way that an unknown branch may have taken.
  void merge(const Ledger& other);
};

// Threads that are at one place in one call.
struct State {
  ThreadSet threads;
  bool is_void = false;  // the way traps, or goes round a loop with nothing new to show
  std::vector<Value> registers;
  LocalMemory memory;
  Ledger ledger;

  bool is_running() const { return !is_void && threads.any(); }
  std::size_t size() const { return registers.size() + memory.size(); }

  // Takes in the threads and values of another at the same place. Returns whether it says less now.
  bool merge(const State& other, int thread_count, Doubt choice, const BadReads& bad_choice = {});
};

inline constexpr std::size_t kMostDebts = 48;

}  // namespace cuda_doctor::lockstep
