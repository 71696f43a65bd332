#pragma once

#include "kernels/launch/device_code.h"
#include "kernels/launch/launch_facts.h"

// The faults that these return hold their kind and their numbers, but no names or places.
namespace cuda_doctor {

// Nothing unless all three are constants.
std::optional<ptx::Dim3> known_size(const LaunchSize& size);
std::int64_t threads_of(const ptx::Dim3& block);

// Against the limits of all GPUs.
std::optional<LaunchFault> size_fault(const HostLaunch& launch);
std::optional<LaunchFault> launch_bounds_fault(const HostLaunch& launch,
                                               const ptx::Function& kernel);

// Whether it takes ptxas to rule out the faults below.
bool may_lack_registers(const HostLaunch& launch, const ptx::Function& kernel,
                        const KernelExtent& extent);
bool may_lack_shared_memory(const HostLaunch& launch, const KernelExtent& extent);

std::optional<LaunchFault> registers_fault(const HostLaunch& launch, std::int64_t registers,
                                           int sm);
// `opt_ins` are those of the launch's file.
std::vector<LaunchFault> shared_memory_faults(const HostLaunch& launch, std::int64_t static_bytes,
                                              int sm, const std::vector<SharedOptIn>& opt_ins);

// Whether a condition on the way to the launch may be there to avoid just this fault.
bool is_guarded_against(const HostLaunch& launch, const LaunchFault& fault);

// The launch, with only the arguments and pointers that fit the kernel's parameters, all sized.
HostLaunch fitted_to(const ptx::Function& kernel, HostLaunch launch);

}  // namespace cuda_doctor
