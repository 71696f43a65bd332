#pragma once

#include <set>
#include <string>
#include <vector>

#include "compile/context.h"
#include "finding/finding.h"
#include "project/project.h"

namespace cuda_doctor {

struct Break {
  Finding finding;
  std::set<Location> places;  // as the compiler wrote them
};

// All that keeps one file from compiling.
struct Breaks {
  std::vector<Break> known;
  std::string first_error;
  std::string later_error;     // the first that no rule knows, and no known one accounts for
  std::string awaited_header;  // the first error is for this header, which the build may yet write
};

// Goes on past each error with its fix applied, as far as a change of the command can be one.
// `output` is what the unit's own command printed.
Breaks find_breaks(const ProjectUnit& unit, const std::string& output, const CheckContext& context);

}  // namespace cuda_doctor
