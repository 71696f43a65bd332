#include "compile/host_habits.h"

#include "cuda/architectures.h"
#include "layout/tokens.h"
#include "util/text.h"

namespace cuda_doctor {

HostHabits habits_in(std::string_view source, SourcePaths& paths, bool sees_opt_ins) {
  HostHabits habits;
  Lexer lexer(source);
  int braces = 0;
  std::string_view last;
  std::string_view before_last;
  std::string_view file;
  bool is_own = false;
  while (const std::optional<Token> token = lexer.next()) {
    const std::string_view word = token->text;
    if (token->file.data() != file.data()) {
      file = token->file;
      is_own = paths.is_own(marker_path(file));
    }
    braces += static_cast<int>(word == "{") - static_cast<int>(word == "}");
    if (!is_own) continue;
    if (word == "new" && last == "operator" && before_last != "::" && braces == 0)
      habits.replaces_new = true;
    if (word.size() > 8 && names_capability_query(word)) habits.asks_device = true;
    if (word.starts_with("cu")) {
      if (contains(word, "HostRegister")) habits.registers_memory = true;
      const bool sets = contains(word, "FuncSetAttribute") || contains(word, "KernelSetAttribute");
      if (sets && !(sees_opt_ins && word == "cudaFuncSetAttribute")) habits.opts_in = true;
    }
    before_last = std::exchange(last, word);
  }
  return habits;
}

}  // namespace cuda_doctor
