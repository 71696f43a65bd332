#include "inspect/rules/coverage.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>

namespace cuda_doctor::binaries {
namespace {

Fate image_fate(const DeviceImage& image, int sm, std::optional<Release> driver, bool can_link) {
  if (image.kind == ImageKind::cubin) {
    return cubin_runs_on(image.arch, sm) ? Fate::native : Fate::no_image;
  }
  if (!ptx_compiles_for(image.arch, sm)) return Fate::no_image;
  if (image.kind == ImageKind::lto) return can_link ? Fate::link_time : Fate::no_image;
  return driver && *driver < cuda_for_ptx(image.ptx_version) ? Fate::ptx_too_new : Fate::jit;
}

// The relocatable code of a file, which the driver links again when the linked cubins do not fit.
struct RelocatableCode {
  std::unordered_set<std::string_view> kernels;
  std::unordered_set<std::string_view> missing;  // from the image that would be used
  ImageChoice worst{Fate::native};
};

RelocatableCode relocatable_code(const Binary& binary, int sm, std::optional<Release> driver) {
  RelocatableCode code;
  for (const Module& module : binary.modules) {
    for (const Container& container : module.containers) {
      if (!container.relocatable) continue;
      // The driver does not link LTO-IR.
      const ImageChoice choice = choose_image(container, sm, driver, false);
      if (choice.fate > code.worst.fate) code.worst = choice;
      for (std::size_t index = 0; index < container.kernels.size(); ++index) {
        const std::string& symbol = container.kernels[index].symbol;
        code.kernels.insert(symbol);
        if (choice.image && !image_holds(*choice.image, index)) code.missing.insert(symbol);
      }
    }
  }
  return code;
}

}  // namespace

bool awaits_device_link(const Module& module) {
  return !module.is_linked() || std::ranges::any_of(module.imports, [](const Import& symbol) {
    return symbol.name.starts_with("__cudaRegisterLinkedBinary_");
  });
}

bool image_holds(const DeviceImage& image, std::size_t kernel) {
  return image.kind == ImageKind::lto || std::ranges::binary_search(image.kernels, kernel);
}

ImageChoice choose_image(const Container& container, int sm, std::optional<Release> driver,
                         bool can_still_link) {
  const auto rank = [](Fate fate, Arch arch) {
    return std::tuple(fate, -arch.sm, arch.suffix != 'a', arch.suffix != 'f');
  };
  ImageChoice best;
  for (const DeviceImage& image : container.images) {
    const Fate fate = image_fate(image, sm, driver, can_still_link);
    if (fate == Fate::no_image) continue;
    if (!best.image || rank(fate, image.arch) < rank(best.fate, best.image->arch)) {
      best = {fate, &image};
    }
  }
  return best;
}

std::vector<KernelFate> assess_kernels(const Binary& binary, int sm,
                                       std::optional<Release> driver) {
  const RelocatableCode relocatable = relocatable_code(binary, sm, driver);
  std::unordered_set<std::string_view> linked;
  std::vector<KernelFate> fates;
  const auto assess = [&](const Module& module, const Container& container) {
    const ImageChoice choice = choose_image(container, sm, driver, !module.is_linked());
    for (std::size_t index = 0; index < container.kernels.size(); ++index) {
      const Kernel& kernel = container.kernels[index];
      if (!kernel.registered || (container.relocatable && linked.contains(kernel.symbol))) continue;
      KernelFate result{&module, &container, &kernel, choice.fate, choice.image};
      if (choice.image && !image_holds(*choice.image, index)) result.fate = Fate::not_in_image;
      if (!container.relocatable && relocatable.kernels.contains(kernel.symbol)) {
        linked.insert(kernel.symbol);
        if (choice.fate == Fate::no_image && relocatable.worst.fate != Fate::no_image) {
          result.fate = relocatable.missing.contains(kernel.symbol)
                            ? Fate::not_in_image
                            : std::max(relocatable.worst.fate, Fate::jit);
          result.image = relocatable.worst.image;
        }
      }
      fates.push_back(result);
    }
  };
  // Linked containers first: they stand for the relocatable ones that they were made from.
  for (const bool second_pass : {false, true}) {
    for (const Module& module : binary.modules) {
      if (second_pass && !awaits_device_link(module)) continue;
      for (const Container& container : module.containers) {
        if (container.relocatable == second_pass) assess(module, container);
      }
    }
  }
  return fates;
}

}  // namespace cuda_doctor::binaries
