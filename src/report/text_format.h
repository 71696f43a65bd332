#pragma once

#include <string>

#include "report/report.h"

namespace cuda_doctor {

struct TextStyle {
  bool colour = false;
  bool verbose = false;  // notes and the environment in full, and the silenced findings
};

std::string render_text(const Report& report, TextStyle style);

}  // namespace cuda_doctor
