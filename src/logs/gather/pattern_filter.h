#pragma once

#include <re2/filtered_re2.h>

#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor::logs {

// Tries hundreds of patterns on a line by running only those whose fixed words are in it. One
// automaton for them all outgrows any memory on a varied log, and is then a hundred times slower.
class PatternFilter {
 public:
  // Throws Error for a bad pattern.
  explicit PatternFilter(const std::vector<std::string>& patterns);

  // The indices of the patterns that are found in `text`, in order.
  std::vector<int> matching(std::string_view text) const;

 private:
  re2::FilteredRE2 patterns_;
  std::vector<std::string> words_;                // in lower case
  std::vector<std::vector<int>> words_by_start_;  // by the hash of their first bytes
};

}  // namespace cuda_doctor::logs
