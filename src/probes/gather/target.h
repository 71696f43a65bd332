#pragma once

#include "probes/gather/matrix.h"

namespace cuda_doctor {

// Compiles the matrix, runs what `plan` has programs for, and looks for a remedy if nothing builds.
TargetFacts probe_target(const Toolkit& toolkit, const ProbeTarget& target, const MatrixPlan& plan,
                         const std::vector<Toolkit>& all_toolkits, Workbench& bench);

}  // namespace cuda_doctor
