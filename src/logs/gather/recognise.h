#pragma once

#include <optional>

#include "logs/digest.h"
#include "logs/gather/excerpt.h"

namespace cuda_doctor::logs {

// A message while its lines are at hand.
struct Message : Meaning {
  int first = 0;  // the offsets of the lines that it was wrapped over
  int last = 0;
  std::string focus;  // what a quotation must not cut off

  bool is_error() const {
    return strength == Strength::certain && (signature || is_build_error(kind));
  }
};

// Whether the line is no failure whatever stands around it.
bool is_noise(std::string_view text, LineKind kind);

// What the excerpt's line says, if that is a failure.
std::optional<Message> recognise(Excerpt& excerpt, LineKind kind);

// The message's lines, with those that complete it, as after `CMake Error at ...:`.
std::vector<QuotedLine> quote_message(const Message& message, Excerpt& excerpt);

}  // namespace cuda_doctor::logs
