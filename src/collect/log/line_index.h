#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/signatures.h"

namespace cuda_doctor::logs {

struct Candidate {
  const Signature* signature;
  const std::string* pattern;
};

struct LineReading {
  LineKind kind = LineKind::plain;
  std::vector<Candidate> candidates;  // in the catalogue's order; conditions not yet tested
};

// Tries the patterns of every kind and every signature in one pass over a line.
LineReading read_patterns(std::string_view text);

}  // namespace cuda_doctor::logs
