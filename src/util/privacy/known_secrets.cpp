#include "util/privacy/known_secrets.h"

#include <unistd.h>

#include "util/matches.h"
#include "util/privacy/secret_words.h"
#include "util/privacy/secrets.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// A log may name a new `key=` on every line.
constexpr std::size_t kMostDoubtfulSecrets = 500;
constexpr std::size_t kMostSecrets = 2000;
constexpr std::size_t kShortestPiece = 3;
constexpr std::string_view kCutMark = "...";

const RE2& word_pattern() {
  static const RE2 kWord(R"(\w+)", RE2::Latin1);
  return kWord;
}

void add_occurrences(std::string_view text, std::string_view value,
                     std::vector<PrivateSpan>& spans) {
  for (std::size_t at = 0; (at = text.find(value, at)) != std::string_view::npos; ++at) {
    spans.push_back({text.substr(at, value.size())});
  }
}

void add_pieces_at_cut(std::string_view before, std::string_view after, std::string_view value,
                       std::vector<PrivateSpan>& spans) {
  for (std::size_t size = kShortestPiece; size < value.size(); ++size) {
    if (before.ends_with(value.substr(0, size))) {
      spans.push_back({before.substr(before.size() - size)});
    }
    if (after.starts_with(value.substr(value.size() - size))) {
      spans.push_back({after.substr(0, size)});
    }
  }
}

}  // namespace

void KnownSecrets::learn_from_text(std::string_view text) {
  for (const PrivateSpan& span : find_secrets(text)) learn(span);
}

void KnownSecrets::learn_from_arguments(const std::vector<std::string>& arguments) {
  std::string_view previous;
  for (const std::string& argument : arguments) {
    for (const PrivateSpan& span : find_secrets_in_argument(previous, argument)) learn(span);
    previous = argument;
  }
}

void KnownSecrets::learn_from_environment() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    // CI systems keep the names of caches and signing keys in variables that end in KEY.
    const std::string_view assignment = *variable;
    const std::size_t equals = assignment.find('=');
    const bool certain = secrecy_of(assignment.substr(0, equals)) == Secrecy::certain;
    for (const PrivateSpan& span : certain ? find_secrets_in_argument("", assignment)
                                           : find_secrets(assignment.substr(equals + 1))) {
      learn(span);
    }
  }
}

void KnownSecrets::add(const KnownSecrets& more) {
  values_.insert(more.values_.begin(), more.values_.end());
  words_.insert(more.words_.begin(), more.words_.end());
}

void KnownSecrets::learn(const PrivateSpan& span) {
  // Elsewhere, a short value, a number, a plain word or a path more likely means something else.
  static const RE2 kAmbiguous(R"(.{0,5}|\d{0,8}|[A-Z]?[a-z_]{0,11}|[A-Z_]+|[.~]*/[a-z\d_./-]*|)"
                              R"(\$.*|<redacted>.*)",
                              RE2::Latin1);
  static const RE2 kDistinctWord(R"([A-Za-z_]\w{3,}|\w{6,})", RE2::Latin1);
  const std::string_view value = without_punctuation(span.value);
  if (span.reach == PrivateSpan::Reach::here || is_stock_word(value)) return;
  if (span.reach == PrivateSpan::Reach::if_generated) {
    if (looks_generated(value) && values_.size() < kMostDoubtfulSecrets) values_.emplace(value);
    return;
  }
  if (!RE2::FullMatch(value, kAmbiguous) && values_.size() < kMostSecrets) values_.emplace(value);
  if (span.reach != PrivateSpan::Reach::each_word || value.starts_with('/')) return;
  for_each_match(value, word_pattern(), [&](std::string_view word, std::string_view /*group*/) {
    if (RE2::FullMatch(word, kDistinctWord) && !is_stock_word(word)) words_.emplace(word);
  });
}

std::vector<PrivateSpan> KnownSecrets::find_in(std::string_view text) const {
  std::vector<PrivateSpan> spans;
  if (values_.empty() && words_.empty()) return spans;
  for (const std::string& value : values_) add_occurrences(text, value, spans);
  for_each_match(text, word_pattern(), [&](std::string_view word, std::string_view /*group*/) {
    const auto holds_word = [&](const std::string& value) { return contains(value, word); };
    if (words_.contains(word) ||
        (std::ranges::any_of(values_, holds_word) && looks_generated(word))) {
      spans.push_back({word});
    }
  });
  for (std::size_t at = 0; (at = text.find(kCutMark, at)) != std::string_view::npos; ++at) {
    for (const auto* known : {&values_, &words_}) {
      for (const std::string& value : *known) {
        add_pieces_at_cut(text.substr(0, at), text.substr(at + kCutMark.size()), value, spans);
      }
    }
  }
  return spans;
}

}  // namespace cuda_doctor
