#include "util/printable.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/text.h"

namespace cuda_doctor {
namespace {

bool is_hidden_code_point(char32_t code) {
  return (code >= 0x80 && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(text);
  }
  std::string shown;
  while (!text.empty()) {
    const auto [code, bytes] = take_character(text);
    if (code == '\t') {
      shown += "    ";
    } else if (code == '\n') {
      shown += "\\n";
    } else if (code < ' ' || code == 0x7F) {
      shown += fmt::format("\\x{:02x}", unsigned{code});
    } else if (is_hidden_code_point(code)) {
      shown += fmt::format("\\u{:04x}", unsigned{code});
    } else {
      shown += bytes;
    }
  }
  return shown;
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (const std::string_view line : split_lines(text)) shown += printable(line) + '\n';
  if (!shown.empty() && !text.ends_with('\n')) shown.pop_back();
  return shown;
}

}  // namespace cuda_doctor
