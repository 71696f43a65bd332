#include <fmt/format.h>

#include <algorithm>

#include "cuda/known_libraries.h"
#include "inspect/rules/coverage.h"
#include "inspect/rules/families.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// Only the major version is binding: a runtime works with older drivers of its own series.
Finding report_old_driver(const std::string& runtime, int major, Release driver,
                          const std::vector<std::string>& files, const Binary& first) {
  Finding finding{
      Rule::kDriverTooOld,
      Severity::error,
      runtime,
      fmt::format("{}, in {}, does not start on a CUDA {} driver: \"CUDA driver version is "
                  "insufficient for CUDA runtime version\"",
                  runtime, list_some(files), driver.text()),
      Location{first.file},
      {{"runtime_major", major}, {"driver", driver.text()}, {"files", files}}};
  finding.fixes = {{"Upgrade the driver to one for " + describe_driver({major, 0}) + " or later"},
                   {fmt::format("Build with CUDA {}.x", driver.major)}};
  return finding;
}

bool relies_on_zstd(const Binary& binary, const std::vector<int>& gpus, Release driver) {
  for (const int sm : gpus) {
    for (const KernelFate& kernel : assess_kernels(binary, sm, driver)) {
      if (runs(kernel.fate) && kernel.image != nullptr && kernel.image->uses_zstd) return true;
    }
  }
  const auto has_nothing_else = [&](const Container& container) {
    return !container.kernels.empty() &&
           std::ranges::all_of(container.images, [&](const DeviceImage& image) {
             // PTX that the driver cannot read is reported as that.
             return image.uses_zstd &&
                    (container.images.size() > 1 || image.kind != ImageKind::ptx ||
                     cuda_for_ptx(image.ptx_version) <= driver);
           });
  };
  return gpus.empty() && std::ranges::any_of(binary.modules, [&](const Module& module) {
           return std::ranges::any_of(module.containers, has_nothing_else);
         });
}

void note_unlinked_toolkit(const Binary& binary, Release driver, Findings& findings) {
  std::optional<Release> toolkit;
  for (const Module& module : binary.modules) toolkit = std::max(toolkit, module.toolkit);
  if (!toolkit || toolkit->major <= driver.major) return;
  findings.add(
      {Rule::kDriverTooOld, Severity::note, binary.path,
       fmt::format("{} was built with CUDA {}, whose runtime and cubins need a driver for {}",
                   binary.path, toolkit->text(), describe_driver({toolkit->major, 0})),
       Location{binary.file}});
}

}  // namespace

void judge_runtime_versions(const Inventory& inventory, Release driver, Findings& findings) {
  std::map<std::pair<int, std::string>, std::vector<const Binary*>> users;
  for (const Load& load : inventory.loads) {
    if (load.python.is_spare) continue;
    const auto is_runtime = [](const Dependency* each) { return each->cuda.is("cudart"); };
    // Without a runtime of its own, a file relies on the one inside a library such as cuBLAS.
    const bool has_runtime =
        load.root->module().static_runtime || std::ranges::any_of(load.dependencies, is_runtime);
    for (const Dependency* each : load.dependencies) {
      const std::optional<int> major = each->cuda.cuda_major();
      if (major && (is_runtime(each) || !has_runtime))
        users[{*major, each->name}].push_back(load.root);
    }
    const std::string& own = load.root->modules.front().soname;
    if (const auto major = cuda_runtime_major(own)) users[{*major, own}].push_back(load.root);
  }
  for (const Binary* binary : given_binaries(inventory)) {
    const Module& module = binary->modules.front();
    if (!binary->is_linked()) note_unlinked_toolkit(*binary, driver, findings);
    if (!module.static_runtime) continue;
    if (module.toolkit) {
      const int major = module.toolkit->major;
      users[{major, fmt::format("the static runtime (libcudart) of CUDA {}", major)}].push_back(
          binary);
    } else {
      findings.add(
          {Rule::kNotVisibleInBinary, Severity::note, binary->path,
           binary->path + " has a static CUDA runtime and no device code that shows its version",
           Location{binary->file}});
    }
  }
  for (const auto& [runtime, binaries] : users) {
    if (runtime.first <= driver.major) continue;
    std::vector<std::string> files;
    for (const Binary* binary : binaries) {
      if (files.empty() || files.back() != binary->path) files.push_back(binary->path);
    }
    findings.add(
        report_old_driver(runtime.second, runtime.first, driver, files, *binaries.front()));
  }
}

void judge_compression(const Inventory& inventory, const Question& question, Findings& findings) {
  constexpr Release kFirstWithZstd{12, 4};
  if (!question.driver || *question.driver >= kFirstWithZstd) return;
  const Release driver = *question.driver;
  for (const Binary* binary : given_binaries(inventory)) {
    const std::optional<Release> toolkit = binary->module().toolkit;
    const bool runtime_fails_first =
        binary->is_linked() && toolkit && toolkit->major > driver.major;
    if (binary->nvidia || runtime_fails_first || !relies_on_zstd(*binary, question.gpus, driver))
      continue;
    findings.add(
        {.rule = Rule::kDriverTooOld,
         .subject = binary->path,
         .message = fmt::format(
             "the device code of {} is compressed with zstd, which a CUDA {} driver cannot unpack",
             binary->path, driver.text()),
         .location = Location{binary->file},
         .evidence = {{"file", binary->path}, {"driver", driver.text()}, {"compression", "zstd"}},
         .fixes = {
             {"Upgrade the driver to one for " + describe_driver(kFirstWithZstd) + " or later"},
             {"Or compress with LZ4", false, "--compress-mode=speed"}}});
  }
}

}  // namespace cuda_doctor::binaries
