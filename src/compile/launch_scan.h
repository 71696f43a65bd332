#pragma once

#include "compile/cuda_compiler.h"
#include "ptx/module.h"

namespace cuda_doctor {

// Holds the file's launches against the module of each of `scan.archs`. Fills in `launches` and
// `launched` of `scan.kernel_facts`.
void scan_launches(CudaCompiler& compiler, const std::vector<ptx::Module>& modules,
                   SourcesRead& read, UnitScan& scan);

}  // namespace cuda_doctor
