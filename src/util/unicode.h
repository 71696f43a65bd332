#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace cuda_doctor {

inline constexpr std::string_view kReplacementCharacter = "\uFFFD";

struct Character {
  char32_t code;
  std::string_view bytes;  // valid UTF-8
};

// Removes the first character of `text`, which must have one. A bad byte gives U+FFFD.
Character take_character(std::string_view& text);

// With U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

// Where the character starts that holds the byte at `index`.
std::size_t character_start(std::string_view text, std::size_t index);

// In a terminal's columns: two for a wide character, none for a combining one.
std::size_t display_width(std::string_view text);

}  // namespace cuda_doctor
