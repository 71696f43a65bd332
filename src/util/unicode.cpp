#include "util/unicode.h"

#include <utf8proc.h>

#include <algorithm>

namespace cuda_doctor {

Character take_character(std::string_view& text) {
  utf8proc_int32_t code = 0;
  const utf8proc_ssize_t size = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
  const Character character = size > 0 ? Character{char32_t(code), text.substr(0, size)}
                                       : Character{U'\uFFFD', kReplacementCharacter};
  text.remove_prefix(size > 0 ? size : 1);
  return character;
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  valid.reserve(text.size());
  while (!text.empty()) valid += take_character(text).bytes;
  return valid;
}

std::size_t character_start(std::string_view text, std::size_t index) {
  constexpr std::size_t kMostTrailingBytes = 3;
  for (std::size_t start = index - std::min(index, kMostTrailingBytes); start < index; ++start) {
    std::string_view rest = text.substr(start);
    take_character(rest);
    if (text.size() - rest.size() > index) return start;
  }
  return index;
}

std::size_t display_width(std::string_view text) {
  // Most text is ASCII, and `explain` measures many lines.
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  if (std::ranges::all_of(text, is_ascii)) return text.size();
  std::size_t width = 0;
  while (!text.empty()) {
    const char32_t code = take_character(text).code;
    width += code < 0x80 ? 1 : utf8proc_charwidth(utf8proc_int32_t(code));
  }
  return width;
}

}  // namespace cuda_doctor
