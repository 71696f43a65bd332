#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor {

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Of ASCII letters; other bytes stay as they are.
inline char to_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
}

std::string_view trim(std::string_view text);

// Empty pieces are left out.
std::vector<std::string> split(std::string_view text, char separator);

// Lines without their LF or CRLF. The views point into `text`.
std::vector<std::string_view> split_lines(std::string_view text);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// "1 file", "2 files".
std::string count_of(std::size_t count, std::string_view noun);

// "a", "a and b", "a, b and 3 more". Repeats are dropped.
std::string list_some(const std::vector<std::string>& items, std::size_t most = 3);

// At most `limit` bytes, cut between characters, never inside a secret, and marked with "...".
std::string abbreviate(std::string_view text, std::size_t limit);

// The candidate that `word` most likely misspells, if one is close.
std::optional<std::string> closest_word(std::string_view word,
                                        const std::vector<std::string>& candidates);

// A line that a POSIX shell splits back into `words`. For showing, never for running.
std::string shell_join(const std::vector<std::string>& words);

// The C++ spelling of a mangled symbol; anything else comes back unchanged.
std::string demangle(const std::string& symbol);

}  // namespace cuda_doctor
