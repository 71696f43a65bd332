#pragma once

#include <vector>

#include "kernels/sync/state.h"

namespace cuda_doctor::lockstep {

// A branch whose two ways have not come together yet.
struct Split {
  Spot spot = kNone;
  int number = 0;     // unique in the run
  ThreadSet threads;  // that came to it
  bool is_known = false;
  ThreadSet others;  // if known: those on the way that is not being run
  // If unknown: who agrees on it. Those who only leave by it cannot part those who stay.
  Doubt doubt;
  bool is_passed = false;
  const State* entry = nullptr;  // if unknown and in a loop: the state that it began with
};

// The open splits, outermost first.
struct Splits {
  std::vector<Split> open;

  // The unknown conditions that vary more than `tolerated`, all in one.
  Doubt wider_than(Spread tolerated) const {
    Doubt all;
    for (const Split& split : open) {
      if (!split.is_passed && split.doubt.spread > tolerated) all = all | split.doubt;
    }
    return all;
  }

  int innermost_unknown() const {
    for (auto split = open.rbegin(); split != open.rend(); ++split) {
      if (!split->is_known) return split->number;
    }
    return 0;
  }

  Assumptions assumptions() const {
    Assumptions all;
    for (const Split& split : open) {
      if (!split.is_known) all.branches[split.spot] |= split.doubt.inputs;
    }
    return all;
  }

  // The innermost known branch that sent one of these threads the other way.
  Spot parting_from(const ThreadSet& threads) const {
    for (auto split = open.rbegin(); split != open.rend(); ++split) {
      if ((split->others & threads).any()) return split->spot;
    }
    return kNone;
  }
};

}  // namespace cuda_doctor::lockstep
