#pragma once

#include <optional>
#include <string>
#include <vector>

#include "project/rules/cause_words.h"
#include "project/rules/differences.h"

namespace cuda_doctor {

Finding side_difference_finding(const SideDifference& difference, const LayoutCause& cause);
Finding file_difference_finding(const FileDifference& difference, const LayoutCause& cause);

// A static_assert that holds `layout` in place; empty if none can.
std::string layout_assertion(const std::string& spelling, const Layout& layout, const Layout& wrong,
                             const std::string& member);

// The flags of `unit` that `other` lacks.
std::vector<std::string> flags_only_in(const ProjectUnit& unit, const ProjectUnit& other);

}  // namespace cuda_doctor
