#pragma once

#include <optional>
#include <vector>

#include "kernels/sync/value.h"

namespace cuda_doctor::lockstep {

// Each call depth and each variable of it has addresses of its own. Depth 0 is kAnyLocal's.
inline constexpr int kKernelDepth = 1;
inline constexpr std::uint64_t kSlotBytes = 1 << 24;
constexpr std::uint64_t local_address(std::uint64_t depth, std::uint64_t slot) {
  return kAnyLocal | depth << 40 | slot << 24;
}
constexpr int depth_of_address(std::uint64_t address) {
  return static_cast<int>(address >> 40 & 0xFF);
}
constexpr int slot_of_address(std::uint64_t address) {
  return static_cast<int>(address >> 24 & 0xFFFF);
}
constexpr int offset_of_address(std::uint64_t address) {
  return static_cast<int>(address & 0xFFFFFF);
}

// The stacks of all threads of a block. What it does not hold may be anything.
class LocalMemory {
 public:
  // `size` is in bytes. Bits of a known value above it are not cleared.
  std::optional<Value> load(std::uint64_t address, int size, const ThreadSet& threads,
                            int thread_count) const;
  void store(std::uint64_t address, int size, Value value);
  void forget(std::uint64_t begin, std::uint64_t end);

  bool holds_local_address(std::uint64_t begin, std::uint64_t end, const ThreadSet& threads) const;

  // Returns whether it now says less than it did.
  bool merge(const LocalMemory& other, const Confluence& ways);
  std::size_t size() const { return cells_.size(); }

 private:
  struct Cell {
    std::uint64_t begin;
    std::uint64_t end;
    Value value;
  };

  std::vector<Cell>::const_iterator first_after(std::uint64_t address) const;

  std::vector<Cell> cells_;  // sorted, and none overlap
};

}  // namespace cuda_doctor::lockstep
