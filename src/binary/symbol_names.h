#pragma once

#include <string>

namespace cuda_doctor::binaries {

// A demangled function without its return type and parameters: "ns::ramp<double>".
std::string function_name(const std::string& symbol);

}  // namespace cuda_doctor::binaries
