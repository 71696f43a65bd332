#pragma once

#include "compile/nvcc/front_end_output.h"
#include "compile/nvcc/nvcc_compiler.h"

namespace cuda_doctor {

// Whether the build ran each front end that `plan`, which can be replayed, has.
bool holds_all_output(const FrontEndOutput& built, const NvccPlan& plan);

// Takes the front ends' output from the build. The files move out of `built`.
std::unique_ptr<CudaCompiler> make_watched_compiler(NvccPlan plan, const FrontEndOutput& built,
                                                    Workspace& workspace, SourcesRead& read);

}  // namespace cuda_doctor
