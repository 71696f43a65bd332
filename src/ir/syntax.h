#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace cuda_doctor::ir {

using Pieces = std::vector<std::string_view>;

// What the commas outside all brackets and strings separate.
Pieces split_list(std::string_view text);

// The bracket that closes the one at `open`; the size of `text` if none does.
std::size_t end_of_brackets(std::string_view text, std::size_t open);

// "f" of `@f(i32 0)`, `%"f" = ...` or `f:`.
std::string_view name_at_start(std::string_view text);

// Each `@name` outside strings, without its sign.
Pieces globals_in(std::string_view text);

// "%p" of `ptr noundef %p`. A constant expression comes as its last pair of parentheses.
std::string_view value_of(std::string_view operand);

std::optional<std::int64_t> integer_of(std::string_view text);

// The text in the first pair of quotes, with its escapes.
std::string_view quoted_in(std::string_view text);

}  // namespace cuda_doctor::ir
