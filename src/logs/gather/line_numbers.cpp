#include "logs/gather/line_numbers.h"

#include <re2/re2.h>

#include <optional>

#include "util/text.h"

namespace cuda_doctor::logs {
namespace {

constexpr int kLinesThatShowNumbers = 100;

// Takes it off the line, with the file's name that `grep -H` adds.
std::optional<std::int64_t> take_line_number(std::string_view& line) {
  static const RE2 kNumber(R"((?:\xEF\xBB\xBF)?\s*(?:>>\s*|\S+\.(?:log|txt|out|err)[:-])?(\d{1,9}))"
                           R"((?: *(?:\||\xE2\x94\x82|\xE2\x86\x92)|[:\t-]|[.)]? |$))",
                           RE2::Latin1);
  re2::StringPiece rest(line.data(), line.size());
  std::int64_t number = 0;
  if (!RE2::Consume(&rest, kNumber, &number)) return std::nullopt;
  line = {rest.data(), rest.size()};
  return number;
}

}  // namespace

bool has_line_numbers(std::string_view opening) {
  int lines = 0;
  int numbered = 0;
  std::int64_t last = -1;
  bool is_marked = false;  // by more than one space, which any sentence may have after a number
  for (const std::string_view line : split_lines(opening)) {
    if (trim(line).empty()) continue;
    if (++lines > kLinesThatShowNumbers) break;
    std::string_view rest = line;
    const std::optional<std::int64_t> number = take_line_number(rest);
    if (!number) continue;
    if (*number <= last) return false;
    last = *number;
    ++numbered;
    const char mark = line[line.size() - rest.size() - 1];
    is_marked = mark != ' ' && mark != '-';
  }
  return numbered * 3 >= lines * 2 && numbered > (is_marked ? 0 : 1);
}

std::string_view without_line_number(std::string_view line) {
  take_line_number(line);
  return line;
}

}  // namespace cuda_doctor::logs
