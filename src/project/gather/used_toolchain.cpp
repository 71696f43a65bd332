#include "project/gather/used_toolchain.h"

#include <algorithm>

#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::size_t kMostProbedFlagSets = 4;

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

std::vector<std::string> flags_for_probes(const ProjectUnit& unit) {
  std::vector<std::string> flags;
  const Invocation invocation = unit.invocation();
  for (const Option& option : invocation.options) {
    if (option.name == "-ccbin" && contains(option.value, "/")) {
      flags.push_back("-ccbin=" + (fs::path(unit.command.directory) / option.value).string());
    } else if (option.is(kToolchain)) {
      flags.insert(flags.end(), option.words.begin(), option.words.end());
    }
  }
  for (const std::string& flag : unit.flags) {
    if (changes_layouts(flag) || flag.starts_with("-D__CUDA_NO_")) {
      flags.push_back(flag.starts_with("-D") ? flag : "-Xcompiler=" + flag);
    }
  }
  return flags;
}

}  // namespace

ProjectToolchain toolchain_of(const Project& project) {
  ProjectToolchain toolchain;
  for (const ProjectUnit& unit : project) {
    if (!unit.is_cuda || !unit.through_nvcc || !find_program(unit.command.arguments[0])) continue;
    add_once(toolchain.nvccs, unit.command.arguments[0]);
    const std::vector<std::string> flags = flags_for_probes(unit);
    if (!flags.empty() && toolchain.flag_sets.size() < kMostProbedFlagSets)
      add_once(toolchain.flag_sets, flags);
  }
  return toolchain;
}

}  // namespace cuda_doctor
