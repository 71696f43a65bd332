#include "logs/gather/word_finder.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor::logs {
namespace {

constexpr int kHashBits = 16;

std::uint32_t folded_bytes(const char* at) {
  std::uint32_t bytes = 0;
  std::memcpy(&bytes, at, sizeof bytes);
  return bytes | 0x20202020U;
}

std::uint32_t slot_of(std::uint32_t bytes) {
  return (bytes * 0x9E3779B1U) >> (32 - kHashBits);
}

bool is_upper(char c) {
  return c >= 'A' && c <= 'Z';
}

bool is_letter(char c) {
  return to_lower(c) >= 'a' && to_lower(c) <= 'z';
}

bool starts_word(std::string_view text, std::size_t at) {
  if (at == 0 || !is_letter(text[at]) || is_upper(text[at])) return true;
  const char before = text[at - 1];
  // `m` and `K` end colour codes, and `n` ends an escaped line break.
  if (before == 'm' || before == 'K' || before == 'n') return at > 1 && !is_letter(text[at - 2]);
  return !is_letter(before) && before != '_';
}

bool ends_word(std::string_view text, std::size_t end) {
  if (end == text.size() || !is_letter(text[end - 1])) return true;
  const char after = text[end];
  if (after == '.' || after == '=') return end + 1 == text.size() || !is_letter(text[end + 1]);
  const bool digit = after >= '0' && after <= '9';
  return !is_letter(after) && !digit && after != '_' && after != '/' && after != '-';
}

// Where the shortest-word-sized part starts that build logs are least likely to hold by chance.
std::size_t rarest_part(std::string_view word) {
  constexpr std::string_view kRareToCommon = "bgfhmpludcsrnoiate";
  std::size_t best = 0;
  std::size_t least = SIZE_MAX;
  for (std::size_t at = 0; at + WordFinder::kShortestWord <= word.size(); ++at) {
    const std::string_view part = word.substr(at, WordFinder::kShortestWord);
    std::size_t weight = contains(part, "cuda") || contains(part, "rror") ? 100 : 0;
    for (const char c : part) weight += kRareToCommon.find(c) + 1;  // npos + 1 is 0
    if (weight >= least) continue;
    least = weight;
    best = at;
  }
  return best;
}

}  // namespace

WordFinder::WordFinder(const std::vector<std::string>& words)
    : first_probe_(std::size_t{1} << kHashBits), probes_(1) {
  for (std::string word : std::set(words.begin(), words.end())) {
    const bool open_ended = word.ends_with('*');
    if (open_ended) word.pop_back();
    if (word.size() < kShortestWord) throw Error("the word \"{}\" is too short to look for", word);
    std::ranges::transform(word, word.begin(), to_lower);
    const std::size_t rarest = rarest_part(word);
    for (const std::size_t offset : {rarest, rarest + 1}) {
      const std::uint32_t bytes = folded_bytes(&word[offset]);
      std::uint16_t& first = first_probe_[slot_of(bytes)];
      probes_.push_back({bytes, first, offset, word, open_ended});
      first = static_cast<std::uint16_t>(probes_.size() - 1);
    }
  }
}

std::size_t WordFinder::find(std::string_view text, std::size_t from, std::size_t to) const {
  const std::uint16_t* const table = first_probe_.data();
  const auto suspect = [&](std::size_t at) { return table[slot_of(folded_bytes(&text[at]))]; };
  const std::size_t end = std::min(to, text.size() - std::min<std::size_t>(text.size(), 3));
  for (std::size_t at = from + from % 2; at < end;) {
    while (at + 8 < end &&
           (suspect(at) | suspect(at + 2) | suspect(at + 4) | suspect(at + 6)) == 0) {
      at += 8;
    }
    for (const std::size_t stop = std::min(at + 8, end); at < stop; at += 2) {
      if (suspect(at) != 0 && confirm(text, at)) return at;
    }
  }
  return to;
}

bool WordFinder::confirm(std::string_view text, std::size_t at) const {
  const std::uint32_t bytes = folded_bytes(&text[at]);
  for (std::size_t i = first_probe_[slot_of(bytes)]; i != 0; i = probes_[i].next) {
    const Probe& probe = probes_[i];
    if (probe.bytes != bytes || probe.offset > at) continue;
    const std::size_t begin = at - probe.offset;
    if (std::ranges::equal(text.substr(begin, probe.word.size()), probe.word, {}, to_lower) &&
        starts_word(text, begin) &&
        (probe.open_ended || ends_word(text, begin + probe.word.size()))) {
      return true;
    }
  }
  return false;
}

}  // namespace cuda_doctor::logs
