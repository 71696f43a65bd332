#pragma once

#include <map>
#include <string>
#include <vector>

#include "probes/probe.h"
#include "report/environment.h"

namespace cuda_doctor {

// Those of the variables that steer CUDA builds which are set.
std::map<std::string, std::string> cuda_variables();

// The report's `environment`.
Environment describe_environment(const Machine& machine, const std::vector<TargetFacts>& targets);

}  // namespace cuda_doctor
