#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "binary/symbol_names.h"
#include "inspect/rules/arch_advice.h"
#include "inspect/rules/beyond_tables.h"
#include "inspect/rules/dispatch.h"
#include "inspect/rules/families.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

constexpr std::size_t kKernelsShown = 8;
constexpr std::size_t kKernelsInEvidence = 100;

// Kernels of one file that fail in the same way on the same GPUs.
struct FailingKernels {
  Fate fate;
  Severity severity;
  std::vector<KernelFate> kernels;
  std::vector<int> gpus;
};

std::string gpu_list(const std::vector<int>& gpus) {
  std::vector<std::string> names;
  names.reserve(gpus.size());
  for (const int sm : gpus) names.push_back(Arch{sm}.real_name());
  return list_some(names, names.size());
}

std::string image_list(const BuildTargets& targets) {
  std::vector<std::string> names;
  for (const auto& [arch, kind] : targets) names.push_back(DeviceImage{kind, arch}.name());
  return fmt::format("{}", fmt::join(names, ", "));
}

BuildTargets targets_of(const Container& container) {
  BuildTargets targets;
  for (const DeviceImage& image : container.images) targets.emplace(image.arch, image.kind);
  return targets;
}

std::string images_holding(const KernelFate& kernel) {
  const std::size_t index = kernel.kernel - kernel.container->kernels.data();
  BuildTargets targets;
  for (const DeviceImage& image : kernel.container->images) {
    if (image_holds(image, index)) targets.emplace(image.arch, image.kind);
  }
  return image_list(targets);
}

// The kernels' names, or their templates' where the instances are too many or too long.
std::string kernel_subject(const std::vector<std::string>& names) {
  std::string full = list_some(names, kKernelsShown);
  if (names.size() <= kKernelsShown && full.size() <= 200) return full;
  std::vector<std::string> templates;
  templates.reserve(names.size());
  for (const std::string& name : names) {
    templates.push_back(abbreviate(name.substr(0, name.find('<')), 80));
  }
  return list_some(templates, kKernelsShown);
}

// Names the kernels and where they are; the message and the fixes are left to the caller.
Finding kernel_finding(const Binary& binary, const FailingKernels& group) {
  Finding finding{group.fate == Fate::ptx_too_new ? Rule::kPtxTooNew : Rule::kNoKernelImage,
                  group.severity};
  finding.location = {binary.file};
  finding.evidence = {{"file", binary.path}, {"kernel_count", group.kernels.size()}};
  for (const int sm : group.gpus) finding.evidence["gpus"].push_back(Arch{sm}.real_name());
  // Demangling is slow, and a library may have tens of thousands.
  const std::size_t named = group.severity == Severity::note ? kKernelsShown : kKernelsInEvidence;
  std::vector<std::string> names;
  for (const KernelFate& kernel :
       std::span(group.kernels).first(std::min(named, group.kernels.size()))) {
    const std::string images = images_holding(kernel);
    const std::string& member = kernel.module->member;
    names.push_back(function_name(kernel.kernel->symbol));
    Json entry = {{"name", names.back()}, {"symbol", kernel.kernel->symbol}, {"images", images}};
    if (!member.empty()) entry["member"] = member;
    finding.evidence["kernels"].push_back(std::move(entry));
    if (group.severity == Severity::note || names.size() > kKernelsShown) continue;
    finding.details.push_back(fmt::format("{}{} is built for {}", abbreviate(names.back(), 100),
                                          member.empty() ? "" : " in " + member, images));
  }
  if (!finding.details.empty() && group.kernels.size() > kKernelsShown) {
    finding.details.push_back(
        fmt::format("and {} more; --kernels lists them all", group.kernels.size() - kKernelsShown));
  }
  finding.subject = kernel_subject(names);
  return finding;
}

std::string places_of(const Binary& binary, const FailingKernels& group) {
  std::vector<std::string> members;
  members.reserve(group.kernels.size());
  for (const KernelFate& kernel : group.kernels) members.push_back(kernel.module->member);
  return binary.is_archive ? fmt::format("{}({})", binary.path, list_some(members)) : binary.path;
}

Fix rebuild_fix(const Binary& binary, const FailingKernels& group) {
  if (binary.nvidia) return {"Install a release of this library that supports the GPU"};
  BuildTargets existing;
  for (const KernelFate& kernel : group.kernels) existing.merge(targets_of(*kernel.container));
  return add_architectures(existing, group.gpus, group.kernels.front().module->toolkit);
}

Finding report_group(const Binary& binary, const FailingKernels& group, const Question& question) {
  Finding finding = kernel_finding(binary, group);
  const std::string what = fmt::format(
      "{} in {}",
      group.kernels.size() == 1 ? finding.subject : count_of(group.kernels.size(), "kernel"),
      places_of(binary, group));
  const std::string gpus = group.gpus.empty() ? "any GPU" : gpu_list(group.gpus);
  if (group.fate == Fate::ptx_too_new) {
    const Release ptx = group.kernels.front().image->ptx_version;
    finding.message =
        fmt::format("{} can run on {} only from PTX {}, which a CUDA {} driver cannot read", what,
                    gpus, ptx.text(), question.driver->text());
    finding.evidence["ptx_version"] = ptx.text();
    if (!group.gpus.empty()) finding.fixes.push_back(rebuild_fix(binary, group));
    finding.fixes.push_back(
        {"Upgrade the driver to one for " +
         (is_newer_than_tables(cuda_for_ptx(ptx))
              ? "the toolkit that built it, which is newer than this release knows"
              : describe_driver(cuda_for_ptx(ptx)))});
  } else if (group.severity == Severity::note) {
    finding.subject = binary.path;
    finding.message = fmt::format(
        "{} cannot run on {}, but other kernels can, and the code appears "
        "to pick by GPU at run time",
        what, gpus);
  } else if (group.fate == Fate::not_in_image) {
    finding.message = fmt::format(
        "{} cannot run on {}: the image that the driver picks there has "
        "only other kernels",
        what, gpus);
    finding.fixes = {
        {"Move the `#if __CUDA_ARCH__` inside the kernel's body, so that every "
         "architecture has the kernel, or launch it only on the GPUs that have it"}};
  } else {
    finding.message = fmt::format("{} cannot run on {}: no cubin and no PTX fits", what, gpus);
    finding.fixes = {rebuild_fix(binary, group)};
  }
  if (group.severity == Severity::warning && group.fate != Fate::ptx_too_new) {
    finding.message +=
        ". That is harmless only if the code picks kernels by GPU at run time, "
        "which this file does not show";
  }
  return finding;
}

void merge_group(std::vector<FailingKernels>& groups, FailingKernels group) {
  for (FailingKernels& known : groups) {
    if (known.fate == group.fate && known.severity == group.severity &&
        std::ranges::equal(known.kernels, group.kernels, {}, &KernelFate::kernel,
                           &KernelFate::kernel)) {
      return known.gpus.push_back(group.gpus.front());
    }
  }
  groups.push_back(std::move(group));
}

void group_failures(DispatchEvidence evidence, const std::vector<KernelFate>& fates, int sm,
                    std::vector<FailingKernels>& groups) {
  const bool has_native = std::ranges::count(fates, Fate::native, &KernelFate::fate) > 0;
  std::map<std::pair<Severity, Fate>, std::vector<KernelFate>> by_cause;
  for (const KernelFate& kernel : fates) {
    if (runs(kernel.fate)) continue;
    if (kernel.fate == Fate::ptx_too_new) {
      // Unused kernels for older GPUs may well carry PTX.
      const bool spare = has_native && evidence.severity(kernel) == Severity::note;
      by_cause[{spare ? Severity::warning : Severity::error, kernel.fate}].push_back(kernel);
      continue;
    }
    const Severity severity = evidence.severity(kernel);
    by_cause[{severity, severity == Severity::note ? Fate::no_image : kernel.fate}].push_back(
        kernel);
  }
  for (auto& [cause, kernels] : by_cause) {
    merge_group(groups, {cause.second, cause.first, std::move(kernels), {sm}});
  }
}

// With a driver and no GPU, only kernels that have nothing but PTX are sure to fail.
FailingKernels unreadable_everywhere(const Binary& binary, Release driver) {
  constexpr int kFutureGpu = 999;
  FailingKernels group{Fate::ptx_too_new, Severity::error};
  for (const KernelFate& kernel : assess_kernels(binary, kFutureGpu, driver)) {
    const auto is_ptx = [](const DeviceImage& image) { return image.kind == ImageKind::ptx; };
    if (kernel.fate == Fate::ptx_too_new && std::ranges::all_of(kernel.container->images, is_ptx)) {
      group.kernels.push_back(kernel);
    }
  }
  return group;
}

// Relocatable objects of device functions have no kernel to name, yet the device link needs them.
void judge_device_functions(const Binary& binary, int sm, Findings& findings) {
  for (const Module& module : binary.modules) {
    for (const Container& container : module.containers) {
      if (module.is_linked() || !container.relocatable || !container.kernels.empty()) continue;
      if (std::ranges::none_of(container.images, &DeviceImage::has_code)) continue;
      if (choose_image(container, sm, std::nullopt, true).image != nullptr) continue;
      const std::string place = binary.describe(module);
      findings.add(
          {.rule = Rule::kNoKernelImage,
           .severity = Severity::warning,
           .subject = place,
           .message = fmt::format("the device functions in {} are built for {}, so kernels that "
                                  "call them cannot be linked for {}",
                                  place, image_list(targets_of(container)), Arch{sm}.real_name()),
           .location = Location{binary.file},
           .fixes = {add_architectures(targets_of(container), {sm}, module.toolkit)}});
    }
  }
}

void note_tegra(const Binary& binary, const std::vector<KernelFate>& fates, int sm,
                Findings& findings) {
  const auto borrowed = std::ranges::find_if(fates, [&](const KernelFate& kernel) {
    return is_tegra(sm) && kernel.fate == Fate::native && kernel.image->arch.sm != sm;
  });
  if (borrowed == fates.end()) return;
  findings.add({Rule::kNoKernelImage, Severity::note, binary.path,
                fmt::format("on {}, {} relies on its {} cubins, which is not guaranteed "
                            "on a Jetson chip",
                            Arch{sm}.real_name(), binary.path, borrowed->image->name()),
                Location{binary.file}});
}

}  // namespace

void judge_kernel_images(const Inventory& inventory, const Question& question, Findings& findings) {
  std::map<int, SiblingFiles> siblings;
  for (const int sm : question.gpus) siblings.try_emplace(sm, inventory, sm);
  for (const Binary* binary : given_binaries(inventory)) {
    std::vector<FailingKernels> groups;
    for (const int sm : question.gpus) {
      const std::vector<KernelFate> fates = assess_kernels(*binary, sm, question.driver);
      if (lies_beyond_tables(*binary, fates, sm, question.driver, findings)) continue;
      if (!std::ranges::all_of(fates, runs, &KernelFate::fate)) {
        group_failures(DispatchEvidence(siblings.at(sm), *binary, fates, sm), fates, sm, groups);
      }
      if (!binary->nvidia) judge_device_functions(*binary, sm, findings);
      note_tegra(*binary, fates, sm, findings);
    }
    if (question.gpus.empty() && question.driver &&
        !has_ptx_beyond_tables(*binary, *question.driver, findings)) {
      groups.push_back(unreadable_everywhere(*binary, *question.driver));
    }
    for (const FailingKernels& group : groups) {
      if (!group.kernels.empty()) findings.add(report_group(*binary, group, question));
    }
  }
}

}  // namespace cuda_doctor::binaries
