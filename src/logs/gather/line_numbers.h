#pragma once

#include <string_view>

namespace cuda_doctor::logs {

// Whether the lines of this opening of a log have rising numbers in front, as `cat -n`, `grep -n`,
// Spack and editors put them. One line cannot tell: compilers number the source that they echo.
bool has_line_numbers(std::string_view opening);

std::string_view without_line_number(std::string_view line);

}  // namespace cuda_doctor::logs
