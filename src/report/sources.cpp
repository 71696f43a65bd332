#include "report/sources.h"

#include "util/error.h"
#include "util/files.h"
#include "util/kept_sources.h"
#include "util/text.h"

namespace cuda_doctor {

const std::vector<std::string_view>& SourceFiles::lines(const std::string& file) {
  constexpr std::uintmax_t kSourceSizeLimit = 16 << 20;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const auto [entry, first_use] = sources_.try_emplace(file);
  Source& source = entry->second;
  const fs::path path = expand_home(file);
  std::error_code ignored;
  if (!first_use) return source.lines;
  try {
    const bool has_text = fs::is_regular_file(path, ignored) && !fs::is_empty(path, ignored);
    source.content =
        has_text ? read_file(path, kSourceSizeLimit) : removed_source(path).value_or("");
  } catch (const Error&) {
    return source.lines;
  }
  if (source.content.starts_with(kByteOrderMark)) source.content.erase(0, kByteOrderMark.size());
  if (source.content.find('\0') == std::string::npos) source.lines = split_lines(source.content);
  return source.lines;
}

std::string expand_home(const std::string& path) {
  const std::string home = path.starts_with("~/") ? environment_variable("HOME") : "";
  return home.empty() ? path : (fs::path(home) / path.substr(2)).string();
}

std::string unqualified_name(std::string_view subject) {
  std::string name;
  int depth = 0;
  for (const char letter : subject) {
    if (letter == '<' || letter == '(') ++depth;
    if (depth == 0) name += letter;
    if (depth == 0 && letter == ':') name.clear();
    if (letter == '>' || letter == ')') --depth;
  }
  return name;
}

}  // namespace cuda_doctor
