#include "layout/stub.h"

#include <algorithm>

#include "layout/declarations.h"

namespace cuda_doctor {
namespace {

std::string text_between(const Token& first, const Token& last) {
  return {first.text.data(), last.text.data() + last.text.size()};
}

Tokens arguments_at(Tokens tokens, std::size_t open) {
  if (open >= tokens.size() || tokens[open] != "(") return {};
  return tokens.subspan(open + 1, closing_bracket(tokens, open) - open - 1);
}

}  // namespace

Stub parse_stub(std::string_view text) {
  const std::vector<Token> all = tokenize(text);
  const Tokens tokens = all;
  Stub stub;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const Token& token = tokens[at];
    if (token == "typedef") {
      const auto end = std::find(all.begin() + static_cast<std::ptrdiff_t>(at), all.end(), ";");
      if (end != all.end()) stub.typedefs.push_back(text_between(token, *end));
      continue;
    }
    if (!token.text.starts_with("__cudaRegister")) continue;
    const std::vector<Tokens> arguments = split_tokens(arguments_at(tokens, at + 1), ",");
    if (arguments.size() < 3 || arguments[1].empty() || arguments[2].empty()) continue;
    if (token == "__cudaRegisterEntry") {
      stub.kernels.push_back({std::string(arguments[2][0].text),
                              text_between(arguments[1].front(), arguments[1].back())});
    } else if (const Tokens names = arguments_at(arguments[1], 1);
               token.text.ends_with("Variable") && names.size() > 2) {
      // __shadow_var(device_name, host_expression)
      stub.variables.push_back({std::string(names[0].text), text_between(names[2], names.back()),
                                token == "__cudaRegisterManagedVariable"});
    }
  }
  return stub;
}

}  // namespace cuda_doctor
