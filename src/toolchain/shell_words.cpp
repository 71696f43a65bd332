#include "toolchain/shell_words.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "util/text.h"

namespace cuda_doctor {
namespace {

bool is_space(char letter) {
  return std::isspace(static_cast<unsigned char>(letter)) != 0;
}

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

}  // namespace

ShellReader::ShellReader(std::string_view line, Lookup lookup)
    : rest_(line), lookup_(std::move(lookup)) {}

std::optional<Words> ShellReader::next() {
  while (!rest_.empty()) {
    if (!is_one_of(rest_[0], "&;|\n()")) {
      step(take());
      continue;
    }
    end_word();
    if (!command_.empty()) break;
    if (const char letter = take(); is_one_of(letter, "()")) return Words{{letter}};
  }
  end_word();
  return command_.empty() ? std::nullopt : std::optional(std::exchange(command_, {}));
}

char ShellReader::take() {
  const char letter = rest_.front();
  rest_.remove_prefix(1);
  return letter;
}

void ShellReader::add(std::string_view text) {
  word_ += text;
  in_word_ = true;
}

void ShellReader::step(char letter) {
  if (is_space(letter)) {
    end_word();
  } else if (letter == '\'') {
    single_quoted();
  } else if (letter == '"') {
    double_quoted();
  } else if (letter == '\\') {
    if (!rest_.empty() && (letter = take()) != '\n') add({&letter, 1});
  } else if (letter == '<' || letter == '>') {
    redirection();
  } else if (letter == '#' && !in_word_) {
    rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
  } else if (letter == '~' && !in_word_ && lookup_ && rest_.starts_with('/')) {
    add(lookup_("HOME"));
  } else {
    expand(letter, false);
  }
}

void ShellReader::single_quoted() {
  const std::size_t end = rest_.find('\'');
  needs_shell_ = needs_shell_ || end == std::string_view::npos;
  add(rest_.substr(0, end));
  rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 1);
}

void ShellReader::double_quoted() {
  add("");
  while (!rest_.empty()) {
    const char letter = take();
    if (letter == '"') return;
    if (letter == '\\' && !rest_.empty() && is_one_of(rest_[0], "$`\"\\")) {
      word_ += take();
    } else {
      expand(letter, true);
    }
  }
  needs_shell_ = true;
}

void ShellReader::expand(char letter, bool quoted) {
  static const RE2 kName(R"(([A-Za-z_]\w*|[\d@*#?])|\{(\w+|[@*])\})", RE2::Latin1);
  const bool is_dollar = letter == '$' && !rest_.empty();
  std::string bare;
  std::string braced;
  re2::StringPiece after(rest_.data(), rest_.size());
  if (is_dollar && lookup_ && RE2::Consume(&after, kName, &bare, &braced)) {
    rest_ = {after.data(), after.size()};
    return add_value(lookup_(bare + braced), quoted);
  }
  if (letter == '`' || (is_dollar && is_one_of(rest_[0], quoted ? "({" : "({'")))
    needs_shell_ = true;
  add({&letter, 1});
  if (is_dollar && rest_[0] == '(') word_ += take();
}

void ShellReader::add_value(const std::string& value, bool quoted) {
  if (quoted || (is_assignment(word_) && std::ranges::all_of(command_, is_assignment)))
    return add(value);
  for (const char& letter : value) is_space(letter) ? end_word() : add({&letter, 1});
}

void ShellReader::redirection() {
  if (word_ == "1" || word_ == "2") {
    word_.clear();
    in_word_ = false;
  }
  end_word();
  if (rest_.starts_with('&') || rest_.starts_with('>')) take();
  drop_next_word_ = true;
}

void ShellReader::end_word() {
  if (!in_word_) return;
  if (!std::exchange(drop_next_word_, false)) command_.push_back(word_);
  word_.clear();
  in_word_ = false;
}

bool is_assignment(const std::string& word) {
  static const RE2 kAssignment(R"(^[A-Za-z_]\w*=)", RE2::Latin1);
  return RE2::PartialMatch(word, kAssignment);
}

Words split_response_file(std::string_view text, bool single_quotes_group) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0 && is_space(letter)) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (letter == '\\' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote != 0 && letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '"' || (letter == '\'' && single_quotes_group))) {
      quote = letter;
    } else {
      words.back() += letter;
    }
  }
  return words;
}

Words split_nvcc_variable(std::string_view text) {
  Words words(1);
  bool quoted = false;
  for (const char letter : text) {
    if (letter == '"' && !words.back().ends_with('\\')) quoted = !quoted;
    if (is_space(letter) && !quoted) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace cuda_doctor
