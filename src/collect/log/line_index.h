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

LineKind kind_of(std::string_view text);

// The signatures whose `match` is in a line of this kind, in the catalogue's order. Their other
// conditions are not yet tested.
std::vector<Candidate> candidates_for(std::string_view text, LineKind kind);

}  // namespace cuda_doctor::logs
