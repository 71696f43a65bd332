#pragma once

#include <cstdint>

namespace cuda_doctor {

// Bytes that new processes can take without swapping or passing a container's limit.
std::uint64_t available_memory();

}  // namespace cuda_doctor
