#pragma once

#include <vector>

#include "finding/finding.h"
#include "logs/digest.h"

namespace cuda_doctor::logs {

// The line of source that a compiler's error is about.
std::optional<Location> place_of(const Event& event);

// What an event's signature took from the log and looked up in its tables.
Values values_of(const Event& event);

// What to run for a cause that is not certain.
Fix way_to_settle(const Event& cause);

// The finding for an event that has a signature, with the `folded` errors listed under it.
Finding describe(const Event& cause, const std::vector<const Event*>& folded);

}  // namespace cuda_doctor::logs
