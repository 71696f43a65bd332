#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor::logs {

// Finds any of some hundred words, in either case, at about a cycle a byte. A word matches whole:
// `error` is in `RuntimeError:` but not in `-Werror`, `error_count` or `error.h`. One that ends in
// `*` may go on with anything.
class WordFinder {
 public:
  static constexpr std::size_t kShortestWord = 5;

  // Throws Error for a word that is too short.
  explicit WordFinder(const std::vector<std::string>& words);

  // A position in [from, to) that lies inside a word, or `to`. The word may reach past both.
  // Searches that carry on where the last one ended miss nothing.
  std::size_t find(std::string_view text, std::size_t from, std::size_t to) const;

 private:
  // Four bytes of a word. Each word has two, a byte apart, so every other position can be skipped.
  struct Probe {
    std::uint32_t bytes = 0;
    std::uint16_t next = 0;  // with the same hash
    std::size_t offset = 0;
    std::string word;
    bool open_ended = false;
  };

  bool confirm(std::string_view text, std::size_t at) const;

  std::vector<std::uint16_t> first_probe_;  // by hash; 0: none
  std::vector<Probe> probes_;
};

}  // namespace cuda_doctor::logs
