#pragma once

#include "compile/ownership.h"
#include "kernels/launch/device_code.h"
#include "kernels/launch/launch_facts.h"

namespace cuda_doctor {

// Checks the barriers of the project's kernels in one module, with what is constant at each of
// their launches. Adds the faults to `facts`, and keeps there the counts of the least decided
// module.
void scan_barriers(const DeviceCode& code, const std::vector<HostLaunch>& launches,
                   const std::vector<LaunchSite>& sites, SourcePaths& paths, LaunchFacts& facts);

}  // namespace cuda_doctor
