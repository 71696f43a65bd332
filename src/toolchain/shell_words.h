#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "toolchain/compile_command.h"

namespace cuda_doctor {

// Reads a line as a POSIX shell does, one simple command at a time, and runs nothing.
class ShellReader {
 public:
  // Asked as each `$NAME` is met. `$@` and the like are named "@".
  using Lookup = std::function<std::string(const std::string& name)>;

  // With no `lookup`, `$NAME` stays as it is.
  explicit ShellReader(std::string_view line, Lookup lookup = {});

  // The words up to `&&`, `;`, `|` or the end of a line, without redirections. The parentheses of a
  // subshell come as commands of their own. Nothing at the end.
  std::optional<Words> next();

  // Of all that was read: it substitutes a command, say, or leaves a quote open.
  bool needs_shell() const { return needs_shell_; }

 private:
  char take();
  void add(std::string_view text);
  void step(char letter);
  void single_quoted();
  void double_quoted();
  void expand(char letter, bool quoted);
  void add_value(const std::string& value, bool quoted);
  void redirection();
  void end_word();

  std::string_view rest_;
  Lookup lookup_;
  Words command_;
  std::string word_;
  bool in_word_ = false;
  bool drop_next_word_ = false;
  bool needs_shell_ = false;
};

// Whether a word has the form NAME=value.
bool is_assignment(const std::string& word);

// The words of a response file. nvcc takes a single quote as an ordinary character; gcc does not.
Words split_response_file(std::string_view text, bool single_quotes_group);

// The words of NVCC_APPEND_FLAGS: double quotes hold spaces together, and stay in the word.
Words split_nvcc_variable(std::string_view text);

}  // namespace cuda_doctor
