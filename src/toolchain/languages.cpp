#include "toolchain/languages.h"

#include <re2/re2.h>

#include "util/text.h"

namespace cuda_doctor {
namespace {

Language language_named(std::string_view name) {
  if (name == "cu" || name.starts_with("cuda")) return Language::cuda;
  if (name.starts_with("hip")) return Language::hip;
  if (name.starts_with("c++-module")) return Language::cxx_module;
  if (name.starts_with("c++")) return Language::cxx;
  return name == "c" || name == "c-header" || name == "cpp-output" ? Language::c : Language::other;
}

// nvcc has one -x for all inputs. gcc's holds for those after it, until `-x none`.
std::string language_option_for(const Invocation& invocation, const fs::path& file) {
  if (invocation.dialect == Dialect::nvcc) return invocation.last_value("-x");
  std::string language;
  for (const Option& option : invocation.options) {
    if (option.name == "-x") language = option.value == "none" ? "" : option.value;
    if (option.is_input() && fs::path(option.value).filename() == file.filename()) break;
  }
  return language;
}

}  // namespace

Language language_by_suffix(const fs::path& file) {
  static const std::pair<Language, RE2> kSuffixes[] = {
      {Language::cuda, "cu"},
      {Language::hip, "hip"},
      {Language::c, "c|i"},
      {Language::cxx, R"(cc|cp|cpp|cxx|c\+\+|C|CC|CPP|CXX|ii|h|hh|hp|hpp|hxx|h\+\+|H|HPP|tcc)"},
      {Language::cxx_module, R"(cppm|ccm|cxxm|c\+\+m|ixx|mpp)"},
      {Language::other,
       R"((?i)o|obj|lo|a|so|\d+|s|sx|asm|f|for|ftn|fpp|f\d\d|cuf|m|mm|ptx|cubin|fatbin|ltoir|pcm|ll|bc)"}};
  const std::string extension = file.extension();
  for (const auto& [language, suffix] : kSuffixes) {
    if (!extension.empty() && RE2::FullMatch(extension.substr(1), suffix)) return language;
  }
  return Language::unknown;
}

Language language_of(const Invocation& invocation, const fs::path& file) {
  const std::string named = language_option_for(invocation, file);
  if (!named.empty()) return language_named(named);
  const Language language = language_by_suffix(file);
  const std::string program = fs::path(invocation.program).filename();
  const bool compiles_c_as_cxx =
      contains(program, "++") || program.ends_with("cxx") || program == "CC";
  return language == Language::c && compiles_c_as_cxx ? Language::cxx : language;
}

}  // namespace cuda_doctor
