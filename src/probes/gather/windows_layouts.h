#pragma once

#include <string>
#include <string_view>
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

// The output of clang's -fdump-record-layouts, in order. It does not give the members' sizes.
std::vector<std::pair<std::string, Layout>> read_record_layouts(std::string_view dump);

}  // namespace cuda_doctor
