#include "compile/nvcc/undeclared_calls.h"

#include <re2/re2.h>

#include "layout/tokens.h"
#include "util/text.h"

namespace cuda_doctor {

std::set<std::pair<Location, std::string>> undeclared_calls(std::string_view lowered) {
  static const RE2 kMarker(R"re(#(?:line)? (\d+)(?: "(.*)")?.*)re", RE2::Latin1);
  static const RE2 kNoFunction(
      R"(if|for|while|switch|return|sizeof|else|do|void|char|short|int|long|float|double|signed|unsigned|const|volatile|asm|__.*)");
  std::set<std::pair<Location, std::string>> calls;
  std::set<std::string, std::less<>> declared;
  Location place;
  int depth = 0;
  for (const std::string_view line : split_lines(lowered)) {
    if (std::string file; line.starts_with('#')) {
      if (RE2::FullMatch(line, kMarker, &place.line, &file) && !file.empty())
        place.file = marker_path(file);
      continue;
    }
    const std::vector<Token> tokens = tokenize(line);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      const Token& token = tokens[at];
      depth += static_cast<int>(token == "{") - static_cast<int>(token == "}");
      if (!token.is_word()) continue;
      if (depth == 0) {
        declared.emplace(token.text);
      } else if (at + 1 < tokens.size() && tokens[at + 1] == "(" &&
                 !RE2::FullMatch(token.text, kNoFunction)) {
        calls.emplace(place, token.text);
      }
    }
    ++place.line;
  }
  std::erase_if(calls, [&](const auto& call) { return declared.contains(call.second); });
  return calls;
}

}  // namespace cuda_doctor
