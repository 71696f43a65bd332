#include "collect/log/line_index.h"

#include <re2/set.h>

#include <algorithm>

#include "util/error.h"

namespace cuda_doctor::logs {
namespace {

constexpr std::int64_t kMebibyte = 1 << 20;

// Tries many patterns in one pass over a line. RE2 builds its automaton as lines need it, and is a
// hundred times slower once that outgrows its memory: hence three small sets, not one.
template <class Item>
class PatternSet {
 public:
  PatternSet(const std::vector<std::pair<std::string, Item>>& entries, std::int64_t memory)
      : set_(options(memory), RE2::UNANCHORED) {
    for (const auto& [pattern, item] : entries) {
      std::string error;
      if (set_.Add(pattern, &error) < 0) throw Error("bad pattern {}: {}", pattern, error);
      items_.push_back(item);
    }
    if (!set_.Compile()) throw Error("the signatures are too large to compile");
  }

  std::vector<Item> matching(std::string_view text) const {
    std::vector<int> matches;
    RE2::Set::ErrorInfo error{};
    if (!set_.Match(text, &matches, &error) && error.kind != RE2::Set::kNoError) {
      throw Error("out of memory while matching signatures");
    }
    std::ranges::sort(matches);
    std::vector<Item> items;
    items.reserve(matches.size());
    for (const int index : matches) items.push_back(items_[index]);
    return items;
  }

 private:
  static RE2::Options options(std::int64_t memory) {
    RE2::Options options = pattern_options();
    options.set_max_mem(memory);
    return options;
  }

  RE2::Set set_;
  std::vector<Item> items_;
};

std::vector<std::pair<std::string, LineKind>> kind_entries() {
  std::vector<std::pair<std::string, LineKind>> entries;
  for (const auto& [kind, pattern] : catalog().kinds) entries.emplace_back(pattern, kind);
  return entries;
}

std::vector<std::pair<std::string, Candidate>> signature_entries(bool warnings_only) {
  std::vector<std::pair<std::string, Candidate>> entries;
  for (const Signature& signature : catalog().signatures) {
    if (warnings_only && signature.strength != Strength::warning) continue;
    for (const std::string& pattern : signature.match) {
      entries.emplace_back(pattern, Candidate{&signature, &pattern});
    }
  }
  return entries;
}

}  // namespace

LineKind kind_of(std::string_view text) {
  static const PatternSet kinds(kind_entries(), 8 * kMebibyte);
  const std::vector<LineKind> found = kinds.matching(text);
  const LineKind kind = found.empty() ? LineKind::plain : std::ranges::max(found);
  return kind == LineKind::chatter ? LineKind::plain : kind;
}

std::vector<Candidate> candidates_for(std::string_view text, LineKind kind) {
  if (kind == LineKind::quote) return {};
  if (kind == LineKind::warning) {
    static const PatternSet warnings(signature_entries(true), kMebibyte);
    return warnings.matching(text);
  }
  static const PatternSet all(signature_entries(false), 20 * kMebibyte);
  return all.matching(text);
}

}  // namespace cuda_doctor::logs
