#include "compile/source_texts.h"

#include "util/files.h"
#include "util/kept_sources.h"
#include "util/text.h"

namespace cuda_doctor {

SourceTexts read_sources(const std::vector<std::string>& paths) {
  SourceTexts texts;
  for (const std::string& path : paths) {
    std::error_code missing;
    const fs::path file = fs::canonical(path, missing);
    if (!missing) texts[file] = read_file(file);
    if (auto text = removed_source(path)) texts[fs::weakly_canonical(path)] = *std::move(text);
  }
  return texts;
}

void LineQuoter::quote(QuotedLine& line) {
  constexpr std::size_t kLongestLine = 120;
  std::error_code ignored;
  if (line.place.line < 1 || !fs::is_regular_file(line.place.file, ignored)) return;
  const auto [text, is_new] = texts_.try_emplace(line.place.file);
  if (is_new) text->second = replace_all(read_file(line.place.file), "\xEF\xBB\xBF", "");
  const std::vector<std::string_view> lines = split_lines(text->second);
  if (line.place.line > std::ssize(lines)) return;
  // With a blank first, a shard takes no comment for a path.
  line.text = " " + abbreviate(trim(lines[line.place.line - 1]), kLongestLine);
}

std::set<std::string> architecture_macros() {
  return {"__CUDA_ARCH__", "__CUDA_ARCH_SPECIFIC__", "__CUDA_ARCH_FAMILY_SPECIFIC__"};
}

}  // namespace cuda_doctor
