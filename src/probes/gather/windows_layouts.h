#pragma once

#include <string>
#include <vector>

#include "probes/gather/workbench.h"

namespace cuda_doctor {

struct WindowsLayouts {
  std::string clang;  // empty if none is installed
  std::vector<WindowsLayout> types;
  std::vector<NotChecked> gaps;
};

// For the probes whose manifest asks for it.
WindowsLayouts lay_out_for_windows(const std::vector<Probe>& probes, Workbench& bench);

}  // namespace cuda_doctor
