#include "toolchain/shell_words.h"

#include <cctype>

#include "util/text.h"

namespace cuda_doctor {
namespace {

class ShellSplitter {
 public:
  ShellSplitter(std::string_view line, const VariableLookup& lookup)
      : rest_(line), lookup_(lookup) {}

  ShellLine split() {
    while (!rest_.empty()) step(take());
    end_command();
    return std::move(line_);
  }

 private:
  char take() {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  void add(std::string_view text) {
    word_ += text;
    in_word_ = true;
  }

  void step(char letter) {
    if (std::isspace(static_cast<unsigned char>(letter)) != 0) return end_word();
    switch (letter) {
      case '\'':
        return single_quoted();
      case '"':
        return double_quoted();
      case '\\':
        if (!rest_.empty() && (letter = take()) != '\n') add({&letter, 1});
        return;
      case '&':
      case ';':
      case '|':
        return end_command();
      case '<':
      case '>':
        return redirection();
      default:
        return expand(letter);
    }
  }

  void single_quoted() {
    add("");
    while (!rest_.empty()) {
      const char letter = take();
      if (letter == '\'') return;
      word_ += letter;
    }
    line_.needs_shell = true;
  }

  void double_quoted() {
    add("");
    while (!rest_.empty()) {
      const char letter = take();
      if (letter == '"') return;
      if (letter == '\\' && !rest_.empty() && contains("$`\"\\", rest_.substr(0, 1))) {
        word_ += take();
      } else {
        expand(letter);
      }
    }
    line_.needs_shell = true;
  }

  void expand(char letter) {
    if (letter == '`' || (letter == '$' && rest_.starts_with('('))) line_.needs_shell = true;
    if (letter != '$' || !lookup_) return add({&letter, 1});
    const bool braced = rest_.starts_with('{');
    if (braced) take();
    std::string name;
    while (!rest_.empty() &&
           (std::isalnum(static_cast<unsigned char>(rest_[0])) != 0 || rest_[0] == '_')) {
      name += take();
    }
    if (braced && (rest_.empty() || take() != '}')) line_.needs_shell = true;
    add(name.empty() ? "$" : lookup_(name));
  }

  void redirection() {
    if (word_ == "1" || word_ == "2") {
      word_.clear();
      in_word_ = false;
    }
    end_word();
    if (rest_.starts_with('&') || rest_.starts_with('>')) take();
    drop_next_word_ = true;
  }

  void end_word() {
    if (!in_word_) return;
    if (!std::exchange(drop_next_word_, false)) command_.push_back(word_);
    word_.clear();
    in_word_ = false;
  }

  void end_command() {
    end_word();
    if (!command_.empty()) line_.commands.push_back(std::exchange(command_, {}));
  }

  std::string_view rest_;
  const VariableLookup& lookup_;
  ShellLine line_;
  std::vector<std::string> command_;
  std::string word_;
  bool in_word_ = false;
  bool drop_next_word_ = false;
};

}  // namespace

ShellLine split_shell_line(std::string_view line, const VariableLookup& lookup) {
  return ShellSplitter(line, lookup).split();
}

std::vector<std::string> split_response_file(std::string_view text, bool single_quotes_group) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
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

}  // namespace cuda_doctor
