#include "util/printable.h"

#include <fmt/format.h>

#include <algorithm>

#include "util/json.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// Removes one character from valid UTF-8 and gives its code point.
unsigned take_code_point(std::string_view& text) {
  const unsigned lead = static_cast<unsigned char>(text.front());
  const std::size_t length = lead < 0x80 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  unsigned code = length == 1 ? lead : lead & (0xFFU >> (length + 1));
  for (const char byte : text.substr(1, length - 1)) code = code << 6 | (byte & 0x3F);
  text.remove_prefix(length);
  return code;
}

bool is_hidden_code_point(unsigned code) {
  return (code >= 0x80 && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

}  // namespace

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(text);
  }
  const std::string valid = Json::parse(dump_json(text));
  std::string shown;
  for (std::string_view rest = valid; !rest.empty();) {
    const char* start = rest.data();
    const unsigned code = take_code_point(rest);
    if (code == '\t') {
      shown += "    ";
    } else if (code == '\n') {
      shown += "\\n";
    } else if (code < ' ' || code == 0x7F) {
      shown += fmt::format("\\x{:02x}", code);
    } else if (is_hidden_code_point(code)) {
      shown += fmt::format("\\u{:04x}", code);
    } else {
      shown.append(start, rest.data());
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

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace cuda_doctor
