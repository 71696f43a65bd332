#include "inspect/rules/cuda_packages.h"

#include <algorithm>

#include "cuda/known_libraries.h"
#include "inspect/rules/beyond_tables.h"
#include "inspect/rules/coverage.h"
#include "inspect/rules/install_advice.h"
#include "inspect/rules/version_text.h"
#include "inspect/variants.h"

namespace cuda_doctor::binaries {
namespace {

// Built only with one GPU's own instructions, or only for newer GPUs.
bool is_for_other_gpus(const Container& container, int sm) {
  return std::ranges::all_of(container.images, [&](const DeviceImage& image) {
    return image.arch.suffix != 0 || image.arch.sm > sm;
  });
}

// A library that `picks` keeps parts for single GPUs, and chooses among them.
Support support_of(const std::vector<KernelFate>& fates, int sm, bool picks) {
  // A large library has a few parts with wider lists, as of other libraries that are linked in.
  constexpr std::ptrdiff_t kTooFew = 10;
  const auto count = [&](Fate fate) { return std::ranges::count(fates, fate, &KernelFate::fate); };
  const std::ptrdiff_t running = std::ranges::count_if(fates, runs, &KernelFate::fate);
  if (running * kTooFew < std::ssize(fates)) {
    return count(Fate::ptx_too_new) * kTooFew >= std::ssize(fates) ? Support::needs_newer_driver
                                                                   : Support::no;
  }
  const auto is_lacking = [&](const KernelFate& kernel) {
    return !runs(kernel.fate) && !is_for_other_gpus(*kernel.container, sm);
  };
  if (!picks && std::ranges::any_of(fates, is_lacking)) return Support::partly;
  return count(Fate::jit) > count(Fate::native) ? Support::by_jit : Support::natively;
}

void add_device_file(const Binary& binary, const Load& load, const Question& question,
                     CudaPackage& package, Findings& findings) {
  const auto has_kernels = [](const Container& container) { return !container.kernels.empty(); };
  if (std::ranges::none_of(binary.module().containers, has_kernels)) return;
  DeviceFile file{&binary, &load};
  for (const int sm : question.gpus) {
    const std::vector<KernelFate> fates = assess_kernels(binary, sm, question.driver);
    if (fates.empty()) return;
    file.support[sm] = lies_beyond_tables(binary, fates, sm, question.driver, findings)
                           ? Support::unknown
                           : support_of(fates, sm, binary.nvidia || package.name == "torch");
  }
  package.files.push_back(std::move(file));
}

// Of its builds for each CUDA version, a package picks one that the driver takes.
std::optional<int> oldest_cuda_of(const CudaPackage& package) {
  std::optional<int> fixed;
  std::optional<int> chosen;
  for (const Load* load : package.loads) {
    const std::optional<int> major = cuda_major_of(*load);
    if (!major) continue;
    if (!names_cuda_version(load->root->location)) fixed = std::max(fixed, major);
    if (names_cuda_version(load->root->location))
      chosen = std::min(chosen.value_or(*major), *major);
  }
  return std::max(fixed, chosen);
}

void describe_package(const PythonEnvironment& environment, const Question& question,
                      CudaPackage& package, Findings& findings) {
  const bool is_torch = package.name == "torch";
  std::set<const Binary*> seen;
  std::set<const Binary*> listed;
  for (const Load* load : package.loads) {
    for (const Dependency* each : load->dependencies) {
      if (!load->loads(each->needed_by)) continue;
      const bool is_cudas = each->found ? each->found->nvidia && !is_driver_library(each->name)
                                        : each->cuda.library != nullptr;
      if (is_cudas && (!each->found || listed.insert(each->found).second))
        package.libraries.try_emplace(each->name, each);
      if (is_torch || !is_torch_library(each->name)) continue;
      package.extends_torch = true;
      package.lacks_torch_symbols |= each->found == nullptr;
    }
    for (const Binary* file : load->files) {
      if (load->loads(file) && seen.insert(file).second)
        add_device_file(*file, *load, question, package, findings);
    }
  }
  const Distribution* distribution = package.distribution();
  if (distribution != nullptr) package.version = distribution->version;
  package.cuda_major = oldest_cuda_of(package);
  if (!environment.torch) return;
  const Torch& torch = *environment.torch;
  if (is_torch && !torch.version.empty()) package.version = torch.version;
  if (is_torch && torch.cuda) package.cuda_major = torch.cuda->major;
  const Requirement* pin = distribution ? distribution->requirement_on("torch") : nullptr;
  package.wants_other_torch = package.extends_torch && pin && pin->exact &&
                              !torch.version.empty() &&
                              minor_release(pin->version) != minor_release(torch.version);
}

}  // namespace

std::vector<CudaPackage> find_cuda_packages(const Inventory& inventory, const Question& question,
                                            Findings& findings) {
  std::map<std::string, CudaPackage> by_name;
  for (const Load& load : inventory.loads) {
    if (load.python.environment != nullptr) by_name[load.python.package].loads.push_back(&load);
  }
  for (const Unbound& need : inventory.unbound) {
    if (!need.decided || need.load->python.environment == nullptr ||
        !is_torch_symbol(need.import->name))
      continue;
    by_name[need.load->python.package].lacks_torch_symbols = true;
  }
  std::vector<CudaPackage> packages;
  for (auto& [name, package] : by_name) {
    package.name = name;
    describe_package(inventory.environments.front(), question, package, findings);
    if (name != "torch" && !package.extends_torch && package.libraries.empty() &&
        package.files.empty())
      continue;
    packages.insert(name == "torch" ? packages.begin() : packages.end(), std::move(package));
  }
  return packages;
}

}  // namespace cuda_doctor::binaries
