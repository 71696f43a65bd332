#pragma once

#include <string>
#include <vector>

#include "probes/gather/workbench.h"
#include "probes/request.h"

namespace cuda_doctor {

// What a request comes to, once its flags and probe folders have been read.
struct ProbePlan {
  std::vector<std::string> host_compilers;
  std::vector<std::string> archs;
  std::vector<Probe> probes;
  std::vector<FlagSet> flag_sets;
};

// Throws Error for a request that is wrong.
ProbePlan plan_probes(const ToolchainRequest& request);

// The toolkits, the driver and the variables. Throws Error for an --nvcc that does not exist.
Machine survey_machine(const ToolchainRequest& request, Workbench& bench);

// The matrix on each host compiler and architecture of one toolkit. The result points into `plan`.
std::vector<TargetFacts> probe_toolkit(const Toolkit& toolkit, const Machine& machine,
                                       const ProbePlan& plan, bool only_build, Workbench& bench);

}  // namespace cuda_doctor
