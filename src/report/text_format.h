#pragma once

#include <string>

#include "report/report.h"

namespace cuda_doctor {

struct TextStyle {
  bool colour = false;
  bool verbose = false;  // all notes, tables and the environment in full, and what was silenced
};

std::string render_text(const Report& report, TextStyle style);

}  // namespace cuda_doctor
