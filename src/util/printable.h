#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cuda_doctor {

// Valid UTF-8 on one line that a terminal shows and does not act on: control characters and
// direction overrides are spelt out (`\n`, `\x1b`, `\u202e`), and a tab becomes spaces.
std::string printable(std::string_view text);

// The same, keeping line breaks.
std::string printable_lines(std::string_view text);

// In characters, not bytes.
std::size_t display_width(std::string_view text);

}  // namespace cuda_doctor
