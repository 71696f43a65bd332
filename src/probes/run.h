#pragma once

#include "compile/context.h"
#include "finding/findings.h"
#include "probes/request.h"
#include "report/report.h"

namespace cuda_doctor {

// The report of `check`: `of_sources`, then the environment, the probe matrix and their findings.
// Throws Error for a request that is wrong; what could not be checked becomes a gap.
Report check_toolchain(const ToolchainRequest& request, const CheckContext& context,
                       Findings of_sources);

}  // namespace cuda_doctor
