#include "inspect/rules/arch_advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace cuda_doctor::binaries {
namespace {

std::string cmake_architectures(const BuildTargets& targets) {
  std::vector<std::string> values;
  for (const auto& [arch, kind] : targets) {
    const bool cubin = targets.contains({arch, ImageKind::cubin});
    const bool ptx = targets.contains({arch, ImageKind::ptx});
    const std::string value = arch.number() + (cubin == ptx ? "" : cubin ? "-real" : "-virtual");
    if (values.empty() || values.back() != value) values.push_back(value);
  }
  return fmt::format("{}", fmt::join(values, ";"));
}

std::string toolkit_caveat(int sm, std::optional<Release> toolkit) {
  const GpuGeneration* generation = find_generation(sm);
  if (!toolkit || generation == nullptr) return "";
  const std::string name = Arch{sm}.real_name();
  if (*toolkit < generation->since) {
    return fmt::format("; {} needs CUDA {} or later, and this was built with {}", name,
                       generation->since.text(), toolkit->text());
  }
  const int last_major = last_major_for(sm).value_or(toolkit->major);
  if (toolkit->major <= last_major) return "";
  return fmt::format("; {} needs CUDA {}, as CUDA {} dropped it", name, last_major, last_major + 1);
}

}  // namespace

std::string torch_architectures(const BuildTargets& targets) {
  // PyTorch knows neither sm_88 nor the suffix `f`. With `a`, the same instructions are there.
  std::map<Arch, bool> with_ptx;
  for (const auto& [arch, kind] : targets) {
    if (find_generation(arch.sm) == nullptr && !is_newer_than_tables(arch.sm)) continue;
    const Arch accepted{arch.sm == 88 ? 80 : arch.sm, arch.suffix != 0 ? 'a' : '\0'};
    with_ptx[accepted] |= kind == ImageKind::ptx;
  }
  std::vector<std::string> values;
  values.reserve(with_ptx.size());
  for (const auto& [arch, ptx] : with_ptx) {
    values.push_back(fmt::format("{}.{}{}", arch.sm / 10, Arch{arch.sm % 10, arch.suffix}.number(),
                                 ptx ? "+PTX" : ""));
  }
  return fmt::format("{}", fmt::join(values, ";"));
}

Fix add_architectures(BuildTargets existing, const std::vector<int>& gpus,
                      std::optional<Release> toolkit) {
  const auto only = [&](auto test) { return std::ranges::all_of(existing, test); };
  const bool lto = only([](const auto& target) { return target.second == ImageKind::lto; });
  std::string summary = "Rebuild with the architecture added, in the way that your build takes";
  if (only([](const auto& target) { return target.first.suffix != 0; })) {
    summary += "; code that uses one GPU's own instructions needs porting as well";
  }
  std::vector<std::string> flags;
  for (const int sm : gpus) {
    const DeviceImage image{lto ? ImageKind::lto : ImageKind::cubin, {sm}};
    flags.push_back(
        fmt::format("-gencode arch={},code={}", image.arch.virtual_name(), image.name()));
    existing.insert({{sm}, ImageKind::cubin});
    summary += toolkit_caveat(sm, toolkit);
  }
  return {summary, false,
          fmt::format("{}\n-DCMAKE_CUDA_ARCHITECTURES=\"{}\"\nTORCH_CUDA_ARCH_LIST=\"{}\"",
                      fmt::join(flags, " "), cmake_architectures(existing),
                      torch_architectures(existing))};
}

}  // namespace cuda_doctor::binaries
