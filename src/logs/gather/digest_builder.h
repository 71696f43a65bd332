#pragma once

#include <map>
#include <string>
#include <string_view>
#include <tuple>

#include "logs/gather/recognise.h"
#include "logs/gather/scan.h"

namespace cuda_doctor::logs {

// Keeps as much of a log's messages as the rules need, and no more for a longer log.
class DigestBuilder {
 public:
  explicit DigestBuilder(Detail detail) : detail_(detail) {}

  // The opening of a log names the tools' versions, and shows whether its lines are numbered.
  void keep_opening(std::string_view text);

  Excerpt excerpt(std::string_view text, std::string_view line, std::int64_t number) const {
    return {text, line, number, is_numbered_};
  }

  // Returns false for a line that only repeats the message before it.
  bool record(const Message& message, Excerpt& excerpt);

  // For a line like one that was recorded.
  void count_failure(std::int64_t line);

  void count_unread(std::int64_t line);

  void learn_secrets(std::string_view text) { digest_.secrets.learn_from_text(text); }
  std::size_t event_count() const { return digest_.events.size(); }

  // What follows so many errors is not the root cause.
  bool is_full() const { return digest_.stopped_at > 0; }

  Digest finish(std::string_view last_text, std::int64_t line_feeds);

 private:
  struct Recorded {
    std::int64_t line = 0;
    std::int64_t last_line = 0;  // of a wrapped message
    const Signature* signature = nullptr;
    bool is_aside = false;
  };

  bool is_repetition(const Message& message, Excerpt& excerpt) const;
  void keep(const Message& message, Excerpt& excerpt);
  std::string surroundings(Excerpt& around) const;

  Detail detail_;
  Digest digest_;
  std::string opening_;
  bool is_numbered_ = false;
  Recorded previous_;
  std::map<std::tuple<const Signature*, Strength, LineKind, bool, std::string>, std::int64_t> seen_;
  int errors_ = 0;
  int surroundings_kept_ = 0;
};

}  // namespace cuda_doctor::logs
