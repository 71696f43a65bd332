#pragma once

#include "compile/cuda_compiler.h"
#include "compile/windows_scan.h"
#include "layout/comparison.h"

namespace cuda_doctor {

// Compiles the host side, compares it with each of `scan.archs`, and fills in those parts of
// `scan`. With no `thoroughness`, no type is compared. Returns the functions that the host code
// uses.
std::vector<FunctionType> scan_layouts(CudaCompiler& compiler,
                                       std::optional<Thoroughness> thoroughness,
                                       WindowsScan* windows, SourcesRead& read, UnitScan& scan);

}  // namespace cuda_doctor
