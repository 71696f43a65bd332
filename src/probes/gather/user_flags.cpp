#include "probes/gather/user_flags.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "cuda/architectures.h"
#include "toolchain/scan_flags.h"
#include "toolchain/toolkits.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

void append_if_new(std::vector<std::string>& values, const std::string& value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

std::string arch_named_by(const Option& option) {
  if (option.name == "-code") return "";
  for (const std::string& item : split(option.value, ',')) {
    const Arch arch = arch_named(item.starts_with("arch=") ? item.substr(5) : item);
    if (arch.sm != 0) return arch.real_name();
  }
  return option.value == "native" || option.value.starts_with("all") ? option.value : "";
}

}  // namespace

UserFlags read_user_flags(const std::vector<std::vector<std::string>>& flag_sets) {
  UserFlags user;
  for (const std::vector<std::string>& flags : flag_sets) {
    if (flags.empty()) continue;
    FlagSet set{.name = "yours", .flags = flags, .from_user = true};
    if (flag_sets.size() > 1) set.name += fmt::format("-{}", user.sets.size() + 1);
    std::string host_compiler;
    const Invocation invocation =
        for_scan(Invocation::parse(Dialect::nvcc, "", flags, fs::current_path()));
    for (const Option& option : invocation.options) {
      if (option.name == "-ccbin") {
        host_compiler = option.value;
      } else if (option.is(kArchitecture)) {
        std::ranges::copy(option.words, std::back_inserter(set.arch_flags));
        if (const std::string arch = arch_named_by(option); !arch.empty()) {
          append_if_new(user.archs, arch);
        }
      } else if (!option.is(kLinker)) {  // probes link nothing of the user's
        std::ranges::copy(option.words, std::back_inserter(set.usable));
      }
    }
    append_if_new(user.host_compilers, host_compiler);
    user.sets.push_back(std::move(set));
  }
  return user;
}

std::vector<std::string> resolve_archs(const std::vector<std::string>& named,
                                       const Toolkit& toolkit, const Driver& driver) {
  const std::string of_gpu = driver.gpus.empty() ? toolkit.default_arch : driver.gpus.front().arch;
  if (named.empty()) {
    return {std::ranges::count(toolkit.archs, of_gpu) > 0 ? of_gpu : toolkit.default_arch};
  }
  std::vector<std::string> archs;
  for (const std::string& arch : named) {
    if (arch.starts_with("all") && !toolkit.archs.empty()) {
      append_if_new(archs, toolkit.archs.front());
      append_if_new(archs, toolkit.archs.back());
    } else {
      append_if_new(archs, arch == "native" ? of_gpu : arch);
    }
  }
  return archs;
}

std::vector<std::vector<std::string>> single_options(const std::vector<std::string>& flags) {
  std::vector<std::vector<std::string>> options;
  for (const Option& option : parse_options(Dialect::nvcc, flags)) {
    const std::vector<std::string> host_flags = host_words_of(option);
    if (host_flags.size() < 2) {
      options.push_back(option.words);
      continue;
    }
    for (const std::string& flag : host_flags) {
      options.push_back({"-Xcompiler", replace_all(shell_join({flag}), ",", "\\,")});
    }
  }
  return options;
}

std::string switch_meant_by(const std::string& macro) {
  const auto letters_of = [](const std::string& name) {
    std::string letters = replace_all(name, "_", "");
    for (char& letter : letters) letter = static_cast<char>(std::toupper(letter));
    if (letters.ends_with('S')) letters.pop_back();
    return replace_all(replace_all(letters, "FP16", "HALF"), "BF16", "BFLOAT16");
  };
  for (const char* name : {"__CUDA_NO_HALF_OPERATORS__", "__CUDA_NO_HALF2_OPERATORS__",
                           "__CUDA_NO_HALF_CONVERSIONS__", "__CUDA_NO_BFLOAT16_OPERATORS__",
                           "__CUDA_NO_BFLOAT162_OPERATORS__", "__CUDA_NO_BFLOAT16_CONVERSIONS__"}) {
    if (macro != name && letters_of(macro) == letters_of(name)) return name;
  }
  return "";
}

}  // namespace cuda_doctor
