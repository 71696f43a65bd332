#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace cuda_doctor::lockstep {

inline constexpr int kLanes = 32;
inline constexpr int kMostThreads = 1024;
inline constexpr std::uint32_t kAllLanes = ~0U;

// Some of the threads of a block, as a mask of lanes for each warp.
struct ThreadSet {
  std::array<std::uint32_t, kMostThreads / kLanes> warps{};

  static ThreadSet first(int count) {
    ThreadSet set;
    std::fill_n(set.warps.begin(), count / kLanes, kAllLanes);
    if (count % kLanes != 0) set.warps[count / kLanes] = (1U << count % kLanes) - 1;
    return set;
  }

  bool operator==(const ThreadSet&) const = default;
  bool any() const { return *this != ThreadSet(); }
  bool has(int thread) const { return (warps[thread / kLanes] >> thread % kLanes & 1) != 0; }
  void add(int thread) { warps[thread / kLanes] |= 1U << thread % kLanes; }

  // Of a set that is not empty.
  int lowest() const {
    int warp = 0;
    while (warps[warp] == 0) ++warp;
    return warp * kLanes + std::countr_zero(warps[warp]);
  }

  int warp_count() const {
    return static_cast<int>(std::ranges::count_if(warps, [](auto lanes) { return lanes != 0; }));
  }

  // These lanes of every warp that has a thread in the set.
  ThreadSet whole_warps(std::uint32_t lanes = kAllLanes) const {
    return combined(*this, [&](std::uint32_t own, std::uint32_t) { return own != 0 ? lanes : 0; });
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (int warp = 0; warp < std::ssize(warps); ++warp) {
      for (std::uint32_t rest = warps[warp]; rest != 0; rest &= rest - 1) {
        visit(warp * kLanes + std::countr_zero(rest));
      }
    }
  }

  ThreadSet operator&(const ThreadSet& other) const {
    return combined(other, [](std::uint32_t a, std::uint32_t b) { return a & b; });
  }
  ThreadSet operator|(const ThreadSet& other) const {
    return combined(other, [](std::uint32_t a, std::uint32_t b) { return a | b; });
  }
  ThreadSet operator-(const ThreadSet& other) const {
    return combined(other, [](std::uint32_t a, std::uint32_t b) { return a & ~b; });
  }

 private:
  template <class Combine>
  ThreadSet combined(const ThreadSet& other, const Combine& combine) const {
    ThreadSet set;
    for (std::size_t warp = 0; warp < warps.size(); ++warp) {
      set.warps[warp] = combine(warps[warp], other.warps[warp]);
    }
    return set;
  }
};

}  // namespace cuda_doctor::lockstep
