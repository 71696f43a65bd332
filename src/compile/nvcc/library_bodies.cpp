#include "compile/nvcc/library_bodies.h"

#include <fmt/format.h>

#include "util/text.h"

namespace cuda_doctor {
namespace {

std::string stand_in_for(Tokens parameters) {
  std::string addresses;
  for (std::size_t at = 1; at + 1 < parameters.size(); ++at) {
    const Token& name = parameters[at];
    if (contains("&*", parameters[at - 1].text) && contains(",)=", parameters[at + 1].text) &&
        name.is_word() && name != "const") {
      addresses += fmt::format(", __builtin_addressof({})", name.text);
    }
  }
  return fmt::format("{{ return (cudaError)__cuda_doctor_changes(0{}); }}", addresses);
}

}  // namespace

std::vector<LibraryBody> dispatch_bodies(Tokens tokens) {
  std::vector<LibraryBody> bodies;
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    const Token& type = tokens[at];
    if (type != "cudaError_t" || !tokens[at + 1].is_word() || tokens[at + 2] != "(") continue;
    if (!contains(type.file, "/cub/device/") && !contains(type.file, "/thrust/system/cuda/")) {
      continue;
    }
    const std::size_t open = closing_bracket(tokens, at + 2) + 1;
    if (open >= tokens.size() || tokens[open] != "{") continue;
    const std::size_t close = closing_bracket(tokens, open);
    if (close == tokens.size()) break;
    bodies.push_back({tokens.subspan(open, close - open + 1),
                      stand_in_for(tokens.subspan(at + 2, open - at - 2))});
    at = close;
  }
  return bodies;
}

}  // namespace cuda_doctor
