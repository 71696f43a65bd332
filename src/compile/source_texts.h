#pragma once

#include <string>
#include <vector>

#include "finding/quoted_line.h"
#include "layout/conditionals.h"

namespace cuda_doctor {

// By real path. A file that is gone is left out, unless its text was kept.
SourceTexts read_sources(const std::vector<std::string>& paths);

// Those that tell the device's pass from the host's, and one architecture from another.
std::set<std::string> architecture_macros();

// Reads each file once.
class LineQuoter {
 public:
  // Fills in the text, if there is such a line.
  void quote(QuotedLine& line);

 private:
  std::map<std::string, std::string> texts_;
};

}  // namespace cuda_doctor
