#pragma once

#include <string>
#include <vector>

#include "logs/gather/excerpt.h"

// Puts a message together again that a console, CMake or a mail program broke over several lines.
namespace cuda_doctor::logs {

// Offsets in an excerpt, both included.
struct Span {
  int first = 0;
  int last = 0;

  bool operator==(const Span&) const = default;
  bool is_one_line() const { return first == last; }
};

struct Unwrapped {
  Line line;
  int first = 0;
  std::vector<std::size_t> ends;  // of each piece, in `line.text`

  int offset_at(const char* position) const;
};

bool is_caret_line(const Line* line);

// An excerpt's line with those that are one message with it, as the width of their neighbours
// shows.
struct Passage {
  explicit Passage(Excerpt& around);

  const Line& line() const { return readings.front().line; }
  bool says(const std::string& pattern) const;

  Excerpt& excerpt;
  Span span;
  std::vector<Unwrapped> readings;
};

// `sure`, and the lines around it that may belong to it.
Span possibly_wrapped(Excerpt& excerpt, Span sure);

// The ways to join these lines, since a break may lie between words or inside one.
std::vector<Unwrapped> readings_of(Excerpt& excerpt, Span span);

// The last of at most `limit` lines after `offset` that come before the next message.
int last_continuation(Excerpt& excerpt, int offset, int limit);

}  // namespace cuda_doctor::logs
