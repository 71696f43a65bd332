#pragma once

#include <string>
#include <vector>

#include "compile/context.h"
#include "compile/unit_scan.h"
#include "toolchain/option_table.h"

namespace cuda_doctor {

class FrontEndOutput;

enum class ScanDepth {
  device_compiles,  // does the device front end accept it?
  compiles,         // do both front ends and the host compiler?
  host_bodies,      // what does the host compiler make of each function?
  layouts,          // what do the context's families of checks show?
  all_measured,     // the same, with alignments, and no type taken as plain without measuring
};

// Compiles one file as `command` says, for each of its architectures, writing only to a temporary
// folder. Faults come back in the result. It does not use the cache: it adds what it read to
// `inputs`, for the caller's Cache::remember. Within one run, commands that preprocess to the same
// text and differ in nothing else share the work. What a watched build has made of the file,
// in `built`, is not made again. CUDA in the host's dialect is clang's.
UnitScan scan_unit(const CompileCommand& command, ScanDepth depth, const CheckContext& context,
                   Inputs& inputs, Dialect dialect = Dialect::nvcc,
                   const FrontEndOutput* built = nullptr);

}  // namespace cuda_doctor
