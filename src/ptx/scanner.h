#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace cuda_doctor::ptx {

// Cuts PTX into words ("ld.param.u32", "%tid.x", "8.8"), directives (".reg"), quoted strings and
// single other characters. Comments are left out. The token after the last is empty.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { advance(); }

  std::string_view peek() const { return token_; }
  bool at_end() const { return token_.empty(); }
  bool at_directive() const { return token_.starts_with('.'); }
  bool at_word() const;

  std::string_view take();
  bool accept(std::string_view token);
  // Takes nothing unless the token is an integer.
  std::optional<std::int64_t> accept_integer();

  // At a "{": takes everything up to its "}", far faster than token by token, and returns it with
  // both braces. Nothing if the text ends first.
  std::optional<std::string_view> take_braces();

  // At a "(": takes everything up to the next ")".
  void skip_parentheses();

 private:
  void advance();
  std::size_t end_of_comment(std::size_t start) const;
  std::size_t end_of_string(std::size_t start) const;

  std::string_view text_;
  std::string_view token_;
  std::size_t next_ = 0;
  std::array<std::size_t, 4> marks_{};  // for take_braces(): the next of each character it heeds
};

// In decimal, octal, binary or hexadecimal, with or without "U"; the bits of "0f3F800000".
std::optional<std::int64_t> integer_of(std::string_view word);

}  // namespace cuda_doctor::ptx
