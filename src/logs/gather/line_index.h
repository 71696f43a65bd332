#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "logs/gather/excerpt.h"
#include "logs/signatures.h"

namespace cuda_doctor::logs {

struct Candidate {
  const Signature* signature;
  const std::string* pattern;
};

LineKind kind_of(std::string_view text);

// The same, with regard to the level that a logger has put in the prefix.
LineKind kind_of(const Line& line);

// The signatures whose `match` is in a line of this kind, in the catalogue's order. Their other
// conditions are not yet tested.
std::vector<Candidate> candidates_for(std::string_view text, LineKind kind);

}  // namespace cuda_doctor::logs
