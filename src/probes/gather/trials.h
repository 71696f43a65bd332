#pragma once

#include <string>
#include <vector>

#include "probes/gather/matrix.h"

// Advice is tried here before it is given.

namespace cuda_doctor {

// Adds a trial for each macro of `set` that looks like one of CUDA's switches.
void try_macros(const Toolkit& toolkit, const ProbeTarget& target, const FlagSet& set,
                Workbench& bench, Inputs& inputs, std::vector<MacroTrial>& trials);

// The one option of `set` without which no type differs that the built-in sets do not also show.
// Empty if there is no such type, or no such option was found.
std::vector<std::string> find_culprit(const ProbeTarget& target, const FlagSet& set,
                                      const MatrixPlan& plan, const std::vector<ProbeBuild>& builds,
                                      Workbench& bench, Inputs& inputs);

// For a target that cannot build: looks for an installed host compiler and toolkit that can.
void find_remedies(TargetFacts& facts, const std::vector<Toolkit>& toolkits, const Probe& program,
                   Workbench& bench);

}  // namespace cuda_doctor
