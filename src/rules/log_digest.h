#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/signatures.h"

namespace cuda_doctor::logs {

struct QuotedLine {
  std::int64_t number = 0;
  std::string text;  // short, and safe to print
};

// A message that shows a failure.
struct Event {
  std::vector<QuotedLine> lines;  // never empty; more than one if the message goes on
  LineKind kind = LineKind::plain;
  const Signature* signature = nullptr;
  Values values;             // from the signature's groups, and `text`: the line as it was matched
  std::string surroundings;  // nearest line first; kept for each signature's first event

  std::int64_t number() const { return lines.front().number; }
  bool is_build_error() const {
    return kind == LineKind::compile_error || kind == LineKind::link_error;
  }
};

// What is kept of a log of any length.
struct Digest {
  std::vector<Event> events;  // in order: the first few of each signature and of each kind
  std::int64_t lines = 0;
  std::int64_t failure_lines = 0;
  bool ends_in_success = false;  // after its last event
  std::int64_t stopped_at = 0;   // the line after which errors were no longer looked for, if any
};

}  // namespace cuda_doctor::logs
