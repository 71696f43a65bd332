#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "project/rules/project_rules.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

const std::vector<std::string>& toolchain_macros() {
  static const std::vector<std::string> kMacros = {"__CUDA_NO_HALF_OPERATORS__",
                                                   "__CUDA_NO_HALF2_OPERATORS__",
                                                   "__CUDA_NO_HALF_CONVERSIONS__",
                                                   "__CUDA_NO_BFLOAT16_OPERATORS__",
                                                   "__CUDA_NO_BFLOAT162_OPERATORS__",
                                                   "__CUDA_NO_BFLOAT16_CONVERSIONS__",
                                                   "CUDA_NO_HALF",
                                                   "CUDA_NO_BFLOAT16",
                                                   "CUDA_API_PER_THREAD_DEFAULT_STREAM",
                                                   "_GLIBCXX_USE_CXX11_ABI",
                                                   "EIGEN_MAX_STATIC_ALIGN_BYTES",
                                                   "EIGEN_MAX_ALIGN_BYTES"};
  return kMacros;
}

std::string letters_of(std::string_view name) {
  std::string letters;
  for (const char letter : name) {
    if (letter != '_')
      letters += static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  return letters;
}

// One letter added, lost, changed or swapped, within a word too long to be another by chance:
// USE_DOUBEL is a slip, while USE_GPU beside USE_CPU, or SIMD128 beside SIMD256, is not.
bool is_slip_of(const std::string& written, const std::string& meant) {
  constexpr std::size_t kShortestWord = 6;
  const std::vector<std::string> left = split(written, '_');
  const std::vector<std::string> right = split(meant, '_');
  const auto [word, other] = std::ranges::mismatch(left, right);
  if (left.size() != right.size() || word == left.end() ||
      !std::equal(word + 1, left.end(), other + 1)) {
    return false;
  }
  std::string_view a = *word;
  std::string_view b = *other;
  if (b.size() < kShortestWord) return false;
  for (; !a.empty() && !b.empty() && a.front() == b.front(); b.remove_prefix(1)) a.remove_prefix(1);
  for (; !a.empty() && !b.empty() && a.back() == b.back(); b.remove_suffix(1)) a.remove_suffix(1);
  const bool swapped = a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0];
  return (swapped || (a.size() <= 1 && b.size() <= 1)) &&
         fmt::format("{}{}", a, b).find_first_of("0123456789") == std::string::npos;
}

std::string macro_name_in(const std::string& flag) {
  return flag.starts_with("-D") ? flag.substr(2, flag.find_first_of("=(") - 2) : "";
}

const std::string* defining_flag(const ProjectUnit& unit, const std::string& name) {
  const auto flag = std::ranges::find(unit.flags, name, macro_name_in);
  return flag == unit.flags.end() ? nullptr : &*flag;
}

std::string macro_meant_by(const std::string& written, const MacroUse& use) {
  if (std::ranges::count(toolchain_macros(), written) > 0) return "";
  std::vector<std::string> candidates = toolchain_macros();
  for (const std::string& name : use.tested) {
    // Names with two leading underscores are the compiler's to define.
    if (!use.defined.contains(name) && !name.starts_with("__")) candidates.push_back(name);
  }
  const std::string letters = letters_of(written);
  auto meant = std::ranges::find(candidates, letters, letters_of);
  if (meant == candidates.end()) {
    meant = std::ranges::find_if(
        candidates, [&](const std::string& name) { return is_slip_of(written, name); });
  }
  return meant == candidates.end() ? "" : *meant;
}

}  // namespace

std::vector<std::string> macros_read_nowhere(const Project& project) {
  std::set<std::string> unread;
  std::set<std::string> read;
  for (const ProjectUnit& unit : project) {
    if (unit.scan.sources.empty()) continue;
    for (const std::string& flag : unit.flags) {
      const std::string name = macro_name_in(flag);
      if (name.empty()) continue;
      (std::ranges::count(unit.scan.unread_macros, name) > 0 ? unread : read).insert(name);
    }
  }
  std::vector<std::string> names;
  std::ranges::set_difference(unread, read, std::back_inserter(names));
  return names;
}

std::vector<MisspeltMacro> misspelt_macros(const Project& project, const MacroUse& use) {
  std::vector<MisspeltMacro> macros;
  for (const std::string& written : macros_read_nowhere(project)) {
    const std::string meant = macro_meant_by(written, use);
    const auto defines = [](const std::string& name) {
      return [&name](const ProjectUnit& unit) { return defining_flag(unit, name) != nullptr; };
    };
    // CMake defines TARGET_EXPORTS by itself.
    if (meant.empty() || written.ends_with("_EXPORTS") ||
        std::ranges::any_of(project, defines(meant)))
      continue;
    const ProjectUnit& unit = *std::ranges::find_if(project, defines(written));
    const std::string& flag = *defining_flag(unit, written);
    const std::string right_flag = "-D" + meant + flag.substr(2 + written.size());
    macros.push_back({&unit, written, meant, flag, right_flag});
  }
  return macros;
}

Finding misspelt_macro_finding(const MisspeltMacro& macro, bool fix_verified) {
  Finding finding{Rule::kIneffectiveFlag, Severity::warning, macro.flag};
  finding.message =
      fmt::format("{} does nothing: no file that was read mentions it, and the macro is spelt {}",
                  macro.flag, macro.meant);
  finding.location = {display_path(macro.unit->command.file)};
  finding.evidence = {{"macro", macro.written}, {"meant", macro.meant}};
  finding.fixes = {
      {fmt::format("Use {} instead.", macro.right_flag), fix_verified, macro.right_flag}};
  return finding;
}

}  // namespace cuda_doctor
