#pragma once

#include <span>

#include "kernels/launch/data_flow.h"

namespace cuda_doctor::gimple {

// The functions of the runtime and the driver that tell what a GPU or a kernel can do, and the
// file's functions that call one, directly or not.
std::set<std::string_view> device_queries(const Symbols& symbols);

// For each block of the function.
std::vector<LaunchGuards> guards_of_blocks(const Function& function, const DataFlow& flow,
                                           const std::set<std::string_view>& queries);

// Of one function's launches. A question to the GPU guards nothing if the other answer leads to the
// same launch.
void drop_idle_guards(std::span<HostLaunch> launches);

}  // namespace cuda_doctor::gimple
