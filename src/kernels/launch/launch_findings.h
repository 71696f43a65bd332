#pragma once

#include <span>

#include "kernels/launch/launch_facts.h"

namespace cuda_doctor {

// For faults that have one cause: those of several instances, architectures or launches.
// `unless` is a condition under which there is no fault, if there is one.
Finding launch_finding(std::span<const LaunchFault> faults, Severity severity,
                       const std::string& unless);

Finding barrier_finding(const BarrierFault& fault);

// The kernel, or the device variable that is misused.
const std::string& subject_of(const LaunchFault& fault);

}  // namespace cuda_doctor
