#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kernels/sync/thread_set.h"

namespace cuda_doctor::lockstep {

// The largest group of threads that is sure to agree on a value.
enum class Spread : std::uint8_t { block, warp, thread };

// What would have to be given for an unknown value to be known: a bit for each.
using Inputs = std::uint64_t;
inline constexpr Inputs kData = 1;  // memory, floats and the like, for which no value is tried
inline constexpr Inputs kBlockSize = 2;
inline constexpr Inputs kBlockIndex = 4;
inline constexpr Inputs kGridSize = 8;
inline constexpr int kFirstArgumentBit = 4;

struct Doubt {
  Spread spread = Spread::block;
  Inputs inputs = 0;

  bool operator==(const Doubt&) const = default;
  Doubt operator|(const Doubt& other) const {
    return {std::max(spread, other.spread), inputs | other.inputs};
  }
};

// A thread's own memory has addresses that nothing else is likely to equal.
inline constexpr std::uint64_t kAnyLocal = 0x6D5AULL << 48;
constexpr bool is_local_address(std::uint64_t bits) {
  return bits >> 48 == kAnyLocal >> 48;
}

// The shuffle by which a thread's value comes from a lane that was not there.
struct BadRead {
  std::uint16_t shuffle = 0;  // from 1; 0 for a sound value
  std::uint16_t reader = 0;
  std::uint16_t source = 0;

  bool operator==(const BadRead&) const = default;
};
using BadReads = std::shared_ptr<const std::vector<BadRead>>;

// One register or piece of local memory, in all threads at once.
struct Value {
  enum class Is : std::uint8_t { unset, known, unknown };

  Is is = Is::unset;
  bool points_to_shared = false;
  std::uint32_t identity = 0;  // of an unknown value: equal for copies
  // Known: the value, unless `each` is set. Unknown: the local address it may be derived from, or
  // 0.
  std::uint64_t bits = 0;
  Doubt doubt{.inputs = kData};  // of an unknown value
  std::shared_ptr<const std::vector<std::uint64_t>> each;
  BadReads bad_reads;

  static Value of(std::uint64_t bits) { return {.is = Is::known, .bits = bits}; }
  static Value of(std::vector<std::uint64_t> each);
  static Value unknown(Doubt doubt);

  bool is_known() const { return is == Is::known; }
  bool is_constant() const { return is_known() && !each; }
  std::uint64_t at(int thread) const { return each ? (*each)[thread] : bits; }

  // 0 unless it may point into local memory.
  std::uint64_t local_base(const ThreadSet& threads) const;
  Doubt doubt_among(const ThreadSet& threads) const;
  // Of a known value.
  ThreadSet where_set(const ThreadSet& threads) const;

  // Makes this unknown value depend on another as well.
  void depend_on(const Value& source, const ThreadSet& threads);
};

// How finely `part` cuts `whole`.
Spread spread_of_part(const ThreadSet& part, const ThreadSet& whole);

BadReads either_bad(const BadReads& a, const BadReads& b);

// Two ways that come together. A thread in both sets took one of them, and `choice` says who agrees
// on which. Returns whether `a` now says less than it did.
struct Confluence {
  const ThreadSet& threads_a;
  const ThreadSet& threads_b;
  int thread_count;
  Doubt choice;
  BadReads bad_choice;

  bool merge(Value& a, const Value& b) const;
};

}  // namespace cuda_doctor::lockstep
