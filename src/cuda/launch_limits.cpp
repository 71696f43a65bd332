#include "cuda/launch_limits.h"

#include <algorithm>

namespace cuda_doctor {
namespace {

struct BlockLimits {
  int sm;
  std::int64_t shared_kib;
  std::int64_t registers = 65536;
};

constexpr auto kBlockLimits = std::to_array<BlockLimits>({
    {50, 48},   {52, 48},   {53, 48, 32768}, {60, 48},   {61, 48},  {62, 48, 32768}, {70, 96},
    {72, 96},   {75, 64},   {80, 163},       {86, 99},   {87, 163}, {89, 99},        {90, 227},
    {100, 227}, {101, 227}, {103, 227},      {110, 227}, {120, 99}, {121, 99},
});

const BlockLimits* block_limits_of(int sm) {
  const auto* const found = std::ranges::find(kBlockLimits, sm, &BlockLimits::sm);
  return found == kBlockLimits.end() ? nullptr : found;
}

}  // namespace

std::optional<std::int64_t> most_shared_bytes(int sm) {
  const BlockLimits* limits = block_limits_of(sm);
  return limits == nullptr ? std::nullopt : std::optional(limits->shared_kib * 1024);
}

std::int64_t most_shared_bytes_of_any_gpu() {
  return std::ranges::max(kBlockLimits, {}, &BlockLimits::shared_kib).shared_kib * 1024;
}

std::int64_t most_registers(int sm, std::int64_t threads) {
  const BlockLimits* limits = block_limits_of(sm);
  // Registers are handed out to four warps at a time, and eight to each of their threads.
  const std::int64_t counted = (std::max<std::int64_t>(threads, 1) + 127) / 128 * 128;
  const std::int64_t share = (limits == nullptr ? BlockLimits{} : *limits).registers / counted;
  return std::min(share / 8 * 8, kMostRegistersOfThread);
}

}  // namespace cuda_doctor
