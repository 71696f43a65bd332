#pragma once

#include <map>
#include <optional>
#include <string>

#include "finding/finding.h"

namespace cuda_doctor {

// A build's optimised PTX, with the place of each of `own_kernels` put in. Nothing if it cannot
// stand in for unoptimised PTX: one of them has threads meet, or is not seen to do any work.
std::optional<std::string> with_kernel_places(const std::string& ptx,
                                              const std::map<std::string, Location>& own_kernels);

}  // namespace cuda_doctor
