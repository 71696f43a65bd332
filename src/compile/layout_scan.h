#pragma once

#include "compile/cuda_compiler.h"
#include "layout/comparison.h"

namespace cuda_doctor {

struct LayoutScanSettings {
  Thoroughness thoroughness = Thoroughness::doubtful_types;
  bool host_is_clang = false;
  fs::path directory;
};

// Compiles the host side, compares it with each architecture, and fills in those parts of `scan`.
// A passing fault, which only leaves a gap, clears `repeatable`.
void scan_layouts(CudaCompiler& compiler, const std::vector<DeviceFiles>& devices,
                  const LayoutScanSettings& settings, UnitScan& scan, bool& repeatable);

}  // namespace cuda_doctor
