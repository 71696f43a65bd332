#include "ptx/ptx_kernels.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstring>

#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// Calls `visit` with what follows each definition that `directive` starts.
template <class Visit>
void for_each_definition(std::string_view text, std::string_view directive, const Visit& visit) {
  constexpr std::size_t kLongestQualifiers = 64;
  for (std::size_t from = 0; from < text.size();) {
    const void* hit =
        memmem(text.data() + from, text.size() - from, directive.data(), directive.size());
    if (hit == nullptr) return;
    const std::size_t at = static_cast<const char*>(hit) - text.data();
    from = at + directive.size();
    const std::size_t reach = std::min(at, kLongestQualifiers);
    const std::string_view before = text.substr(at - reach, reach);
    const std::string_view qualifiers = trim(before.substr(before.find_last_of("\r\n;}") + 1));
    const bool defines = qualifiers.empty() || qualifiers == ".visible" || qualifiers == ".weak";
    const std::size_t name = text.find_first_not_of(" \t\r\n", from);
    if (defines && name != from && name != std::string_view::npos) visit(text.substr(name));
  }
}

}  // namespace

ImageContent read_ptx(std::string_view text) {
  static const RE2 kHeader(
      R"((?s)\.version\s+(\d{1,2})\.(\d{1,2}).*?\.target\s+sm_(\d{1,3})([af]?))", RE2::Latin1);
  ImageContent content;
  std::string suffix;
  if (!RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), kHeader,
                         &content.ptx_version.major, &content.ptx_version.minor, &content.arch.sm,
                         &suffix)) {
    throw Error("corrupt: its PTX has no .version and .target");
  }
  content.arch.suffix = suffix.empty() ? '\0' : suffix.front();
  content.toolkit = cuda_for_ptx(content.ptx_version);
  for_each_definition(text, ".entry", [&](std::string_view rest) {
    content.kernels.emplace_back(rest.substr(0, rest.find_first_of("({; \t\r\n")));
  });
  content.has_code = !content.kernels.empty();
  if (!content.has_code) {
    for_each_definition(text, ".func", [&](std::string_view /*rest*/) { content.has_code = true; });
  }
  return content;
}

}  // namespace cuda_doctor::binaries
