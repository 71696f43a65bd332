#pragma once

#include "compile/cuda_compiler.h"

namespace cuda_doctor {

// Reads the device code of each of `scan.archs`, and fills in `scan.kernel_facts`.
void scan_kernels(CudaCompiler& compiler, SourcesRead& read, UnitScan& scan);

}  // namespace cuda_doctor
