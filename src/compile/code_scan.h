#pragma once

#include <vector>

#include "compile/cuda_compiler.h"
#include "ptx/module.h"

namespace cuda_doctor {

// What the kernels of a file reach, given a module for each of `scan.archs`.
CodeFacts scan_device_code(CudaCompiler& compiler, const std::vector<ptx::Module>& modules,
                           SourcesRead& read, UnitScan& scan);

}  // namespace cuda_doctor
