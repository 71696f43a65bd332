#include "compile/host_habits.h"

#include "kernels/launch/guards.h"
#include "layout/tokens.h"
#include "util/text.h"

namespace cuda_doctor {

HostHabits habits_in(std::string_view source, SourcePaths& paths, bool sees_opt_ins) {
  HostHabits habits;
  Lexer lexer(source);
  int braces = 0;
  std::string_view last;
  std::string_view before_last;
  while (const std::optional<Token> token = lexer.next()) {
    const std::string_view word = token->text;
    const auto note = [&](bool& habit) { habit = habit || paths.is_own(marker_path(token->file)); };
    braces += static_cast<int>(word == "{") - static_cast<int>(word == "}");
    if (word == "new" && last == "operator" && before_last != "::" && braces == 0) {
      note(habits.replaces_new);
    } else if (word.starts_with("cu")) {
      if (contains(word, "HostRegister")) note(habits.registers_memory);
      if (gimple::is_device_query(word)) note(habits.asks_device);
      const bool sets = contains(word, "FuncSetAttribute") || contains(word, "KernelSetAttribute");
      if (sets && !(sees_opt_ins && word == "cudaFuncSetAttribute")) note(habits.opts_in);
    }
    before_last = std::exchange(last, word);
  }
  return habits;
}

}  // namespace cuda_doctor
