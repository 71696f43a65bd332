#pragma once

#include <set>

#include "util/privacy/private_span.h"

namespace cuda_doctor {

// Secrets that were seen with their names, so that they can be found without: a compiler quotes a
// macro's value, or a piece of it, far from the command that defined it.
class KnownSecrets {
 public:
  void learn_from_text(std::string_view text);
  void learn_from_arguments(const std::vector<std::string>& arguments);
  void learn_from_environment();
  void add(const KnownSecrets& more);

  // Whole values, their words, and what a cut that is marked with "..." has left of them.
  std::vector<PrivateSpan> find_in(std::string_view text) const;

  // Those that are no plain word.
  const std::set<std::string, std::less<>>& values() const { return values_; }

 private:
  void learn(const PrivateSpan& span);

  std::set<std::string, std::less<>> values_;
  std::set<std::string, std::less<>> words_;
};

}  // namespace cuda_doctor
