#pragma once

#include "ir/module.h"
#include "kernels/launch/host_launch.h"

namespace cuda_doctor::ir {

// Finds the launches in optimised host code that has markers, as read_launch_dump() does in gcc's.
// Leaves `sites` empty.
HostLaunches read_launches(const Module& module);

}  // namespace cuda_doctor::ir
