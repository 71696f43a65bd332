#include "inspect/rules/beyond_tables.h"

#include <fmt/format.h>

#include <algorithm>

namespace cuda_doctor::binaries {

void note_beyond_tables(const Question& question, Findings& findings) {
  const auto note = [&](const std::string& subject, std::string_view rest) {
    findings.add({Rule::kNotVisibleInBinary, Severity::note, subject,
                  fmt::format("{} is newer than this release's tables: {}", subject, rest)});
  };
  for (const int sm : question.gpus) {
    if (is_newer_than_tables(sm))
      note(Arch{sm}.real_name(), "only its own images and plain PTX are known to run on it");
  }
  if (question.driver && is_newer_than_tables(*question.driver)) {
    note("the driver of CUDA " + question.driver->text(),
         "it is taken to run what the older ones do");
  }
}

bool has_ptx_beyond_tables(const Binary& binary, Release driver, Findings& findings) {
  if (!is_newer_than_tables(driver)) return false;
  for (const Module& module : binary.modules) {
    for (const Container& container : module.containers) {
      for (const DeviceImage& image : container.images) {
        if (image.kind != ImageKind::ptx || !is_newer_than_tables(cuda_for_ptx(image.ptx_version)))
          continue;
        findings.add_gap(
            {binary.path,
             fmt::format("its PTX {} and the driver are both newer than this release's tables",
                         image.ptx_version.text())});
        return true;
      }
    }
  }
  return false;
}

bool lies_beyond_tables(const Binary& binary, const std::vector<KernelFate>& fates, int sm,
                        std::optional<Release> driver, Findings& findings) {
  const auto uses_ptx = [](const KernelFate& kernel) {
    return kernel.image && kernel.image->kind == ImageKind::ptx;
  };
  if (driver && std::ranges::any_of(fates, uses_ptx) &&
      has_ptx_beyond_tables(binary, *driver, findings))
    return true;
  if (!is_newer_than_tables(sm)) return false;
  const auto is_certain = [&](const KernelFate& kernel) {
    return std::ranges::any_of(kernel.container->images, [&](const DeviceImage& image) {
      return image.arch.sm == sm ||
             (image.kind != ImageKind::cubin && image.arch.suffix == 0 && image.arch.sm < sm);
    });
  };
  if (std::ranges::all_of(fates, is_certain)) return false;
  findings.add_gap({fmt::format("{} on {}", binary.path, Arch{sm}.real_name()),
                    "that GPU is newer than this release's tables, and the file has neither images "
                    "for it nor plain PTX"});
  return true;
}

}  // namespace cuda_doctor::binaries
