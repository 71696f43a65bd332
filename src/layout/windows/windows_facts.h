#pragma once

#include <string>
#include <vector>

#include "layout/layout.h"

namespace cuda_doctor {

// An innermost crossing type that MSVC and device code lay out differently.
struct WindowsDifference {
  CrossingType type;  // with the layouts on Windows
  std::string cause;
  std::vector<Fix> fixes;
};

// What `--target` showed of one file.
struct WindowsFacts {
  int bits = 0;  // 0: it was not asked for
  std::string clang_version;
  std::vector<std::string> compared;  // by name
  std::vector<WindowsDifference> differences;
};

}  // namespace cuda_doctor
