#pragma once

#include <vector>

#include "model/finding.h"
#include "rules/log_digest.h"

namespace cuda_doctor::logs {

// The finding for an event that has a signature, with the `folded` errors listed under it.
Finding describe(const Event& cause, const std::vector<const Event*>& folded);

}  // namespace cuda_doctor::logs
