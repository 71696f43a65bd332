#pragma once

#include <string>
#include <vector>

#include "layout/conditionals.h"

namespace cuda_doctor {

// By real path. A file that is gone is left out.
SourceTexts read_sources(const std::vector<std::string>& paths);

// Those that tell the device's pass from the host's, and one architecture from another.
std::set<std::string> architecture_macros();

}  // namespace cuda_doctor
