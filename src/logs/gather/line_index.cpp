#include "logs/gather/line_index.h"

#include <re2/set.h>

#include <algorithm>

#include "logs/gather/pattern_filter.h"
#include "util/error.h"

namespace cuda_doctor::logs {
namespace {

constexpr std::size_t kShortestLevel = sizeof "INFO";

// Tries a few dozen patterns in one pass, for the questions that are asked of every suspect line.
class PatternSet {
 public:
  explicit PatternSet(const std::vector<std::string>& patterns) : set_(options(), RE2::UNANCHORED) {
    for (const std::string& pattern : patterns) {
      std::string error;
      if (set_.Add(pattern, &error) < 0) throw Error("bad pattern {}: {}", pattern, error);
    }
    if (!set_.Compile()) throw Error("the signatures are too large to compile");
  }

  std::vector<int> matching(std::string_view text) const {
    std::vector<int> matches;
    RE2::Set::ErrorInfo error{};
    if (!set_.Match(text, &matches, &error) && error.kind != RE2::Set::kNoError) {
      throw Error("out of memory while matching signatures");
    }
    std::ranges::sort(matches);
    return matches;
  }

 private:
  static RE2::Options options() {
    RE2::Options options = pattern_options();
    options.set_max_mem(4 << 20);
    return options;
  }

  RE2::Set set_;
};

std::vector<std::string> kind_patterns() {
  std::vector<std::string> patterns;
  for (const KindPattern& kind : catalog().kinds) patterns.push_back(kind.pattern);
  return patterns;
}

LineKind highest_kind(std::string_view text) {
  static const PatternSet kinds(kind_patterns());
  LineKind kind = LineKind::plain;
  for (const int index : kinds.matching(text)) kind = std::max(kind, catalog().kinds[index].kind);
  return kind;
}

template <class Matcher>
class SignatureIndex {
 public:
  explicit SignatureIndex(bool warnings_only) : matcher_(gather(warnings_only)) {}

  std::vector<Candidate> matching(std::string_view text) const {
    std::vector<Candidate> found;
    for (const int index : matcher_.matching(text)) found.push_back(candidates_[index]);
    return found;
  }

 private:
  std::vector<std::string> gather(bool warnings_only) {
    std::vector<std::string> patterns;
    for (const Signature& signature : catalog().signatures) {
      if (warnings_only && signature.strength != Strength::warning) continue;
      for (const std::string& pattern : signature.match) {
        patterns.push_back(pattern);
        candidates_.push_back({&signature, &pattern});
      }
    }
    return patterns;
  }

  std::vector<Candidate> candidates_;  // filled before `matcher_` is made
  Matcher matcher_;
};

}  // namespace

LineKind kind_of(std::string_view text) {
  const LineKind kind = highest_kind(text);
  if (kind != LineKind::suspect && kind != LineKind::failure) return kind;
  std::string rest(text);
  const bool changed = RE2::GlobalReplace(&rest, compiled(catalog().marks.no_error), "") > 0;
  return changed ? highest_kind(rest) : kind;
}

LineKind kind_of(const Line& line) {
  const LineKind kind = kind_of(line.text);
  if (kind >= LineKind::wrapper || line.prefix.size() < kShortestLevel) return kind;
  const Marks& marks = catalog().marks;
  if (found(marks.error_level, line.prefix)) {
    return kind < LineKind::failure ? LineKind::wrapper : kind;
  }
  if (found(marks.own_error, line.text)) return kind;
  if (found(marks.warning_level, line.prefix)) return LineKind::notice;
  return found(marks.info_level, line.prefix) ? std::max(kind, LineKind::chatter) : kind;
}

std::vector<Candidate> candidates_for(std::string_view text, LineKind kind) {
  if (kind >= LineKind::expected) return {};
  if (kind == LineKind::warning) {
    static const SignatureIndex<PatternSet> warnings(true);
    return warnings.matching(text);
  }
  static const SignatureIndex<PatternFilter> all(false);
  return all.matching(text);
}

}  // namespace cuda_doctor::logs
