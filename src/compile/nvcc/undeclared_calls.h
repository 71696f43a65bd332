#pragma once

#include <set>
#include <string>
#include <string_view>

#include "finding/finding.h"

namespace cuda_doctor {

// In lowered device code (`*.cudafe1.gpu`), a host function is one that is called and never
// declared.
std::set<std::pair<Location, std::string>> undeclared_calls(std::string_view lowered);

}  // namespace cuda_doctor
