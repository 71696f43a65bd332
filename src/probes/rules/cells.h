#pragma once

#include <string>
#include <vector>

#include "probes/rules/intent.h"

// What the rules about probes share.

namespace cuda_doctor {

bool compiled(const ProbeCell& cell);

// Rejected with the message that the probe's manifest foresees.
bool is_expected_rejection(const ProbeCell& cell);

// Of a rejected cell: the line that the manifest foresees, or else the first error.
std::string first_error_of(const ProbeCell& cell);

// What the cell's program printed about `type`; null if it did not run or does not know the type.
const SeenType* seen_on_gpu(const ProbeCell& cell, const CrossingType& type);

// Each way in which the running program contradicts the layouts read from the compiler.
std::vector<std::string> contradictions(const CrossingType& type, const SeenType& seen);

// "default flags", or the flags themselves.
std::string describe_flags(const FlagSet& set);

// Adds the probe and its source to what attach_target records.
void attach_cell(Finding& finding, const TargetFacts& target, const ProbeCell& cell);

}  // namespace cuda_doctor
