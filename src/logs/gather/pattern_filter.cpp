#include "logs/gather/pattern_filter.h"

#include <algorithm>

#include "logs/signatures.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor::logs {
namespace {

constexpr std::size_t kStartBytes = 3;
constexpr std::size_t kStartSlots = 1 << 13;

std::size_t slot_of_start(std::string_view text) {
  std::size_t hash = 0;
  for (std::size_t i = 0; i < kStartBytes; ++i) {
    hash = hash * 131 + static_cast<unsigned char>(text[i]);
  }
  return hash % kStartSlots;
}

}  // namespace

PatternFilter::PatternFilter(const std::vector<std::string>& patterns)
    : patterns_(kStartBytes), words_by_start_(kStartSlots) {
  for (const std::string& pattern : patterns) {
    int index = 0;
    if (patterns_.Add(pattern, pattern_options(), &index) != RE2::NoError) {
      throw Error("bad pattern {}", pattern);
    }
  }
  patterns_.Compile(&words_);
  for (std::size_t i = 0; i < words_.size(); ++i) {
    words_by_start_[slot_of_start(words_[i])].push_back(static_cast<int>(i));
  }
}

std::vector<int> PatternFilter::matching(std::string_view text) const {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), to_lower);
  std::vector<int> words;
  for (std::string_view rest = lowered; rest.size() >= kStartBytes; rest.remove_prefix(1)) {
    for (const int word : words_by_start_[slot_of_start(rest)]) {
      if (rest.starts_with(words_[word])) words.push_back(word);
    }
  }
  std::vector<int> indices;
  patterns_.AllMatches(text, words, &indices);
  return indices;
}

}  // namespace cuda_doctor::logs
