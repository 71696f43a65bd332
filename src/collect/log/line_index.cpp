#include "collect/log/line_index.h"

#include <re2/set.h>

#include <algorithm>

#include "util/error.h"

namespace cuda_doctor::logs {
namespace {

constexpr int kAutomatonBytes = 20 << 20;

class PatternIndex {
 public:
  PatternIndex() : set_(options(), RE2::UNANCHORED) {
    for (const KindPattern& kind : catalog().kinds) add(kind.pattern);
    for (const Signature& signature : catalog().signatures) {
      for (const std::string& pattern : signature.match) {
        add(pattern);
        candidates_.push_back({&signature, &pattern});
      }
    }
    if (!set_.Compile()) throw Error("the signatures are too large to compile");
  }

  LineReading read(std::string_view text) const {
    const std::vector<KindPattern>& kinds = catalog().kinds;
    std::vector<int> matches;
    RE2::Set::ErrorInfo error{};
    if (!set_.Match(text, &matches, &error) && error.kind != RE2::Set::kNoError) {
      throw Error("out of memory while matching signatures");
    }
    std::ranges::sort(matches);
    LineReading reading;
    for (const std::size_t index : matches) {
      if (index < kinds.size()) {
        reading.kind = std::max(reading.kind, kinds[index].kind);
      } else {
        reading.candidates.push_back(candidates_[index - kinds.size()]);
      }
    }
    return reading;
  }

 private:
  static RE2::Options options() {
    RE2::Options options = pattern_options();
    options.set_max_mem(kAutomatonBytes);
    return options;
  }

  void add(const std::string& pattern) {
    std::string error;
    if (set_.Add(pattern, &error) < 0) throw Error("bad pattern {}: {}", pattern, error);
  }

  RE2::Set set_;
  std::vector<Candidate> candidates_;
};

}  // namespace

LineReading read_patterns(std::string_view text) {
  static const PatternIndex index;
  return index.read(text);
}

}  // namespace cuda_doctor::logs
