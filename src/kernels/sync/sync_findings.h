#pragma once

#include <optional>
#include <string>

#include "kernels/sync/sync_facts.h"

namespace cuda_doctor {

// An error if the fault was shown for the launch as it is, a warning if it has premises, which the
// message names, and a note if the block size is among them.
Severity severity_of(const SyncFault& fault);

// `kernel` is its name for people. `launch` is where the host launches it, if that is known.
Finding sync_finding(const SyncFault& fault, const std::string& kernel,
                     const std::optional<Location>& launch);

}  // namespace cuda_doctor
