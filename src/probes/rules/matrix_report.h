#pragma once

#include <vector>

#include "probes/probe.h"
#include "report/report.h"

namespace cuda_doctor {

// A row of `probes` for each cell, and a table for each target.
void add_matrix(const std::vector<TargetFacts>& targets, const std::vector<FlagSet>& flag_sets,
                Report& report);

}  // namespace cuda_doctor
