#include "logs/gather/line_shapes.h"

#include <xxhash.h>

#include <array>
#include <utility>

#include "logs/gather/excerpt.h"

namespace cuda_doctor::logs {
namespace {

struct ByteRole {
  char stands_for = 0;
  unsigned char starts_number = 0;
  unsigned char continues_number = 0;
};

constexpr std::array<ByteRole, 256> kByteRoles = [] {
  std::array<ByteRole, 256> roles{};
  for (std::size_t byte = 0; byte < roles.size(); ++byte) roles[byte] = {static_cast<char>(byte)};
  for (unsigned char digit = '0'; digit <= '9'; ++digit) {
    roles[digit] = {digit == '0' ? '0' : '1', 1, 1};
  }
  for (unsigned char digit = 'a'; digit <= 'f'; ++digit) roles[digit].continues_number = 1;
  return roles;
}();

constexpr std::size_t kWordSlots = 1 << 15;
constexpr std::ptrdiff_t kShortestOutlineWord = 4;

bool is_between(char byte, char low, char high) {
  return static_cast<unsigned char>(byte - low) <= high - low;
}

// Calls `on_word(hash, in_name)` for each word, of which `OutOfMemory` has three, and `on_mark` for
// each colon and each zero that stands alone. The hash is the same in either case, and never 0.
template <class OnWord, class OnMark>
void read_words(std::string_view text, const OnWord& on_word, const OnMark& on_mark) {
  const char* const end = text.data() + text.size();
  char before = ' ';
  for (const char* at = text.data(); at < end; before = at[-1]) {
    const char* const start = at;
    std::uint32_t hash = 0;
    for (; at < end && is_between(*at, 'A', 'Z'); ++at) hash = hash * 31 + (*at | 0x20);
    for (; at < end && is_between(*at, 'a', 'z'); ++at) hash = hash * 31 + *at;
    if (at == start) {
      if (*at == ':' || (*at == '0' && before == ' ')) on_mark(*at);
      ++at;
    } else if (at - start >= kShortestOutlineWord) {
      const char after = at < end ? *at : ' ';
      const bool is_joined = before == '_' || before == '/' || after == '_' || after == '/';
      on_word((hash * 0x9E3779B1U) | 1U, is_joined && is_between(*start, 'a', 'z'));
    }
  }
}

}  // namespace

Outliner::Outliner(std::string_view patterns) : words_(kWordSlots) {
  // Or `\bword` would be read as "bword".
  std::string text(patterns);
  RE2::GlobalReplace(&text, R"(\\.)", " ");
  read_words(
      text, [&](std::uint32_t hash, bool /*in_name*/) { slot_for(hash).hash = hash; },
      [](char /*mark*/) {});
}

Outliner::Word& Outliner::slot_for(std::uint32_t hash) {
  std::size_t slot = (hash >> 16) % kWordSlots;
  while (words_[slot].hash != 0 && words_[slot].hash != hash) slot = (slot + 1) % kWordSlots;
  return words_[slot];
}

Outliner::Outline Outliner::outline(std::string_view line) {
  Outline outline{1};
  const auto add = [&](std::size_t part) {
    outline.shape = (outline.shape + part) * 0x9E3779B97F4A7C15ULL;
    outline.shape ^= outline.shape >> 32;
  };
  const auto add_word = [&](std::uint32_t hash, bool in_name) {
    Word& word = slot_for(hash);
    if (word.hash == 0) return;
    if (!in_name) add(hash);
    if (!std::exchange(word.was_seen, true)) outline.has_new_word = true;
  };
  read_words(line, add_word, add);
  return outline;
}

std::size_t shape_of(std::string_view line) {
  std::array<char, kLongestLine + 1> shape;  // NOLINT(*-member-init): written before it is read
  std::size_t size = 0;
  unsigned in_number = 0;
  // Without branches, which numbers of varying length would defeat.
  for (const char byte : line.substr(0, kLongestLine)) {
    const ByteRole role = kByteRoles[static_cast<unsigned char>(byte)];
    const unsigned dropped = in_number & role.continues_number;
    shape[size] = role.stands_for;
    size += dropped ^ 1U;
    in_number = dropped | role.starts_number;
  }
  return XXH3_64bits(shape.data(), size);
}

}  // namespace cuda_doctor::logs
