#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor::binaries {

// The numbers that a version starts with: {2, 5, 1} of "2.5.1+cu124".
std::vector<int> version_numbers(std::string_view version);

// The first two of them, which decide whether two releases fit each other.
std::vector<int> minor_release(std::string_view version);

}  // namespace cuda_doctor::binaries
