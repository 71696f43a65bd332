#include "ptx/scanner.h"

#include <algorithm>
#include <charconv>

#include "util/text.h"

namespace cuda_doctor::ptx {
namespace {

constexpr std::array<bool, 256> kIsNameCharacter = [] {
  std::array<bool, 256> table{};
  for (int c = 0; c < 256; ++c) {
    table[c] = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               c == '_' || c == '$' || c == '%';
  }
  return table;
}();

bool is_name_character(char c) {
  return kIsNameCharacter[static_cast<unsigned char>(c)];
}

}  // namespace

bool Scanner::at_word() const {
  return !token_.empty() && is_name_character(token_[0]);
}

std::string_view Scanner::take() {
  const std::string_view token = token_;
  advance();
  return token;
}

bool Scanner::accept(std::string_view token) {
  if (token_ != token) return false;
  advance();
  return true;
}

std::optional<std::int64_t> Scanner::accept_integer() {
  const std::optional<std::int64_t> value = integer_of(token_);
  if (value) advance();
  return value;
}

// `start` itself where no comment starts.
std::size_t Scanner::end_of_comment(std::size_t start) const {
  const std::string_view opening = text_.substr(start, 2);
  if (opening == "//") return std::min(text_.find('\n', start), text_.size());
  if (opening == "/*") return std::min(text_.find("*/", start + 2), text_.size() - 2) + 2;
  return start;
}

std::size_t Scanner::end_of_string(std::size_t start) const {
  std::size_t at = start + 1;
  while (at < text_.size() && text_[at] != '"' && text_[at] != '\n')
    at += text_[at] == '\\' ? 2 : 1;
  return std::min(at + 1, text_.size());
}

void Scanner::advance() {
  const char* const text = text_.data();
  const std::size_t size = text_.size();
  std::size_t start = next_;
  for (;;) {
    while (start < size && static_cast<unsigned char>(text[start]) <= ' ') ++start;
    if (start == size || text[start] != '/') break;
    const std::size_t after = end_of_comment(start);
    if (after == start) break;
    start = after;
  }
  std::size_t end = std::min(start + 1, size);
  if (start < size && text[start] == '"') {
    end = end_of_string(start);
  } else if (start < size && (text[start] == '.' || is_name_character(text[start]))) {
    for (;;) {
      while (end < size && is_name_character(text[end])) ++end;
      if (end + 1 < size && text[end] == ':' && text[end + 1] == ':') {
        end += 2;
      } else if (end < size && text[end] == '.' && text[start] != '.') {
        ++end;
      } else {
        break;
      }
    }
  }
  token_ = {text + start, end - start};
  next_ = end;
}

std::optional<std::string_view> Scanner::take_braces() {
  constexpr std::string_view kHeeded = "{}/\"";
  const std::size_t start = next_ - token_.size();
  std::size_t depth = 1;
  while (depth > 0) {
    std::size_t at = text_.size();
    for (std::size_t index = 0; index < kHeeded.size(); ++index) {
      if (marks_[index] < next_) marks_[index] = text_.find(kHeeded[index], next_);
      at = std::min(at, marks_[index]);
    }
    next_ = at;
    if (at == text_.size()) break;
    if (text_[at] == '{') ++depth;
    if (text_[at] == '}') --depth;
    next_ = text_[at] == '"' ? end_of_string(at) : std::max(end_of_comment(at), at + 1);
  }
  const std::string_view taken = text_.substr(start, next_ - start);
  advance();
  return depth == 0 ? std::optional(taken) : std::nullopt;
}

void Scanner::skip_parentheses() {
  // Only a comment could hide the real end.
  const std::size_t end = text_.find(')', next_);
  if (end != std::string_view::npos && !contains(text_.substr(next_, end - next_), "/"))
    next_ = end;
  while (!at_end() && take() != ")") {
  }
}

std::optional<std::int64_t> integer_of(std::string_view word) {
  if (word.empty() || word[0] < '0' || word[0] > '9') return std::nullopt;
  if (word.ends_with('U')) word.remove_suffix(1);
  int base = word[0] == '0' ? 8 : 10;
  if (word.size() > 2 && word[0] == '0' && word[1] > '9') {
    const char letter = to_lower(word[1]);
    if (letter != 'b' && letter != 'x' && letter != 'f' && letter != 'd') return std::nullopt;
    base = letter == 'b' ? 2 : 16;
    word.remove_prefix(2);
  }
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value, base);
  if (error != std::errc() || end != word.data() + word.size()) return std::nullopt;
  return static_cast<std::int64_t>(value);
}

}  // namespace cuda_doctor::ptx
