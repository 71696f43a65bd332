#include "layout/type_names.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "binary/symbol_names.h"
#include "util/hash.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::string_view kAnonymousScope = "(anonymous namespace)::";

}  // namespace

std::string without_template_arguments(std::string_view name) {
  std::string outer;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<') ++depth;
    if (depth == 0) outer += letter;
    if (letter == '>' && depth > 0) --depth;
  }
  return outer;
}

std::string type_name_of_tag(const std::string& tag) {
  return demangle(tag);
}

std::string tag_of_encoding(const std::string& encoding) {
  const std::size_t digits = encoding.find_first_not_of("0123456789");
  const bool is_plain = digits != 0 && digits != std::string::npos &&
                        encoding.substr(0, digits) == std::to_string(encoding.size() - digits);
  return is_plain ? encoding.substr(digits) : "_Z" + encoding;
}

std::string spelling_of(const std::string& type_name) {
  static const RE2 kUnnameable(
      R"(^_Z|\{|\)( const)?::|\b__[CTE]\d+\b|\bmain::|\((unnamed|lambda at))", RE2::Latin1);
  static const RE2 kInvisible(R"(\[abi:\w+\]|_INTERNAL_\w+::)", RE2::Latin1);
  std::string spelling = replace_all(type_name, kAnonymousScope, "");
  RE2::GlobalReplace(&spelling, kInvisible, "");
  return RE2::PartialMatch(spelling, kUnnameable) ? "" : spelling;
}

std::string simple_name(std::string_view type_name) {
  std::string name = without_template_arguments(type_name);
  if (const std::size_t scope = name.rfind("::"); scope != std::string::npos) {
    name.erase(0, scope + 2);
  }
  return name.substr(0, name.find('['));
}

bool is_library_name(std::string_view qualified_name, bool in_own_file) {
  static const RE2 kToolkit(R"(^(thrust|cub|cuda|nv|nvcuda|cooperative_groups)::)", RE2::Latin1);
  return qualified_name.starts_with("std::") || qualified_name.starts_with("__") ||
         (!in_own_file &&
          RE2::PartialMatch({qualified_name.data(), qualified_name.size()}, kToolkit));
}

std::string function_label(const std::string& symbol) {
  std::string name = binaries::function_name(symbol);
  const std::size_t arguments = name.find('<');
  constexpr std::size_t kLongest = 100;
  if (name.size() > kLongest && arguments < name.size()) name = name.substr(0, arguments) + "<...>";
  return abbreviate(name, 2 * kLongest);
}

std::string integer_of_size(std::int64_t size) {
  if (size <= 2) return size == 2 ? "unsigned short" : "unsigned char";
  if (size <= 8) return size == 8 ? "unsigned long long" : "unsigned";
  return "unsigned __int128";
}

std::string layout_attributes(std::int64_t alignment, bool is_packed) {
  const std::string aligned =
      alignment > 0 ? fmt::format(" __attribute__((aligned({})))", alignment) : "";
  return is_packed ? aligned + " __attribute__((packed))" : aligned;
}

std::string bounded_name(const std::string& name) {
  constexpr std::size_t kLongest = 300;
  if (name.size() <= kLongest) return name;
  return fmt::format("{}#{}", abbreviate(name, kLongest), hash_of(name).substr(0, 8));
}

}  // namespace cuda_doctor
