#include "ir/syntax.h"

#include <algorithm>
#include <charconv>

#include "util/text.h"

namespace cuda_doctor::ir {
namespace {

// Of the letter after the string or the brackets that start at `at`, or else after that letter.
std::size_t after_group(std::string_view text, std::size_t at) {
  if (text[at] == '"') return std::min(text.find('"', at + 1), text.size()) + 1;
  return (contains("([{<", text.substr(at, 1)) ? end_of_brackets(text, at) : at) + 1;
}

}  // namespace

std::size_t end_of_brackets(std::string_view text, std::size_t open) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = open; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '"') in_string = !in_string;
    if (in_string) continue;
    if (letter == '(' || letter == '[' || letter == '{' || letter == '<') ++depth;
    if ((letter == ')' || letter == ']' || letter == '}' || letter == '>') && --depth == 0)
      return at;
  }
  return text.size();
}

Pieces split_list(std::string_view text) {
  Pieces pieces;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); at = after_group(text, at)) {
    if (text[at] != ',') continue;
    pieces.push_back(trim(text.substr(start, at - start)));
    start = at + 1;
  }
  if (const std::string_view last = trim(text.substr(start)); !last.empty()) pieces.push_back(last);
  return pieces;
}

std::string_view name_at_start(std::string_view text) {
  if (text.starts_with('@') || text.starts_with('%')) text.remove_prefix(1);
  return text.starts_with('"') ? quoted_in(text) : text.substr(0, text.find_first_of(" ,:()]}*\n"));
}

Pieces globals_in(std::string_view text) {
  Pieces names;
  for (std::size_t at = 0; (at = text.find_first_of("@\"", at)) != std::string_view::npos;
       at = after_group(text, at)) {
    if (text[at] == '@') names.push_back(name_at_start(text.substr(at)));
  }
  return names;
}

std::string_view value_of(std::string_view operand) {
  std::size_t start = 0;
  for (std::size_t at = 0; at < operand.size(); at = after_group(operand, at)) {
    if (operand[at] == ' ') start = at + 1;
  }
  return operand.substr(start);
}

std::optional<std::int64_t> integer_of(std::string_view text) {
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto read = std::from_chars(text.data(), end, value);
  return read.ec == std::errc() && read.ptr == end ? std::optional(value) : std::nullopt;
}

std::string_view quoted_in(std::string_view text) {
  const std::size_t open = text.find('"');
  if (open == std::string_view::npos) return "";
  text.remove_prefix(open + 1);
  return text.substr(0, text.find('"'));
}

}  // namespace cuda_doctor::ir
