#pragma once

#include <string>
#include <string_view>

#include "util/unicode.h"

namespace cuda_doctor {

// Valid UTF-8 on one line that a terminal shows and does not act on: control characters and
// direction overrides are spelt out (`\n`, `\x1b`, `\u202e`), and a tab becomes spaces.
std::string printable(std::string_view text);

// The same, keeping line breaks.
std::string printable_lines(std::string_view text);

}  // namespace cuda_doctor
