#pragma once

#include <string>

#include "compile/context.h"
#include "compile/unit_scan.h"

namespace cuda_doctor {

// Among the class names of a file that looks like CUDA.
inline constexpr std::string_view kKernelSyntax = "<<<";

// For a C or C++ file that the host compiler builds, directly or through nvcc. Both work as
// scan_unit() does.

// Only preprocesses it. `class_names` gets the words that may name a class that it defines, each
// between spaces, to tell whether it is worth compiling.
UnitScan preprocess_host_unit(const CompileCommand& command, bool through_nvcc,
                              const CheckContext& context, Inputs& inputs,
                              std::string& class_names);

// Also compiles it, for UnitScan::host.
UnitScan scan_host_unit(const CompileCommand& command, bool through_nvcc,
                        const CheckContext& context, Inputs& inputs);

}  // namespace cuda_doctor
