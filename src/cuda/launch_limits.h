#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace cuda_doctor {

// These hold on every GPU that CUDA 12 and 13 build for.
inline constexpr std::array<std::int64_t, 3> kLargestGrid = {2147483647, 65535, 65535};
inline constexpr std::array<std::int64_t, 3> kLargestBlock = {1024, 1024, 64};
inline constexpr std::int64_t kMostThreadsInBlock = 1024;
inline constexpr std::int64_t kMostRegistersOfThread = 255;
inline constexpr std::int64_t kSharedBytesWithoutOptIn = 49152;

// Static and dynamic together, for one block, with the opt-in. Nothing for an unknown GPU.
std::optional<std::int64_t> most_shared_bytes(int sm);
std::int64_t most_shared_bytes_of_any_gpu();

// The most that each thread of such a block can have.
std::int64_t most_registers(int sm, std::int64_t threads);

}  // namespace cuda_doctor
