#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_set>

#include "binary/symbol_names.h"
#include "inspect/rules/dispatch.h"
#include "inspect/rules/families.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

std::string kernel_names(const std::vector<const Kernel*>& kernels, std::size_t most = 3) {
  std::vector<std::string> names;
  names.reserve(kernels.size());
  for (const Kernel* kernel : kernels) {
    // Demangling is slow, and the rest are only counted.
    names.push_back(names.size() < 4 * most ? abbreviate(function_name(kernel->symbol), 100)
                                            : kernel->symbol);
  }
  return list_some(names, most);
}

bool is_idle_in(const DeviceImage& image, std::size_t kernel) {
  return std::ranges::binary_search(image.idle_kernels, kernel);
}

// Nothing if it has work to do on that GPU, or looks meant to have none.
std::optional<Severity> idleness(const KernelFate& fate, Query query) {
  const std::size_t index = fate.kernel - fate.container->kernels.data();
  const std::vector<DeviceImage>& images = fate.container->images;
  const bool is_own_image =
      std::ranges::any_of(images, [&](const DeviceImage& each) { return &each == fate.image; });
  if (!runs(fate.fate) || !is_own_image || !is_idle_in(*fate.image, index)) return std::nullopt;
  const std::string& symbol = fate.kernel->symbol;
  if (contains(symbol, "N3cub") || contains(symbol, "N6thrust")) return std::nullopt;
  const bool works_elsewhere = std::ranges::any_of(images, [&](const DeviceImage& each) {
    return each.kind != ImageKind::lto && image_holds(each, index) && !is_idle_in(each, index);
  });
  if (!works_elsewhere) {
    const bool has_output =
        contains(demangle(symbol), "*") && !function_name(symbol).ends_with('>');
    return has_output && query == Query::absent ? std::optional(Severity::warning) : std::nullopt;
  }
  if (query == Query::absent) return Severity::error;
  return query == Query::present || names_generation(symbol) ? Severity::note : Severity::warning;
}

void judge_idle_kernels(const Binary& binary, int sm, std::optional<Release> driver,
                        Findings& findings) {
  const Query query = capability_query(binary);
  std::map<Severity, std::vector<const Kernel*>> idle;
  for (const KernelFate& fate : assess_kernels(binary, sm, driver)) {
    if (const auto severity = idleness(fate, query)) idle[*severity].push_back(fate.kernel);
  }
  for (const auto& [severity, kernels] : idle) {
    const char* verdict =
        severity == Severity::error  ? "and nothing in the file asks which GPU it runs on"
        : severity == Severity::note ? "but the code appears to pick by GPU at run time"
                                     : "which is harmless only if it is not launched there";
    findings.add(
        {.rule = Rule::kEmptyKernel,
         .severity = severity,
         .subject = kernel_names(kernels, 8),
         .message = fmt::format("on {}, {} in {} does nothing but return or trap, {}",
                                Arch{sm}.real_name(), kernel_names(kernels), binary.path, verdict),
         .location = Location{binary.file},
         .evidence = {{"file", binary.path},
                      {"gpus", {Arch{sm}.real_name()}},
                      {"kernel_count", kernels.size()}},
         .fixes = {{"Give the `#if __CUDA_ARCH__` in its body a branch for this GPU, or choose the "
                    "kernel by cudaDevAttrComputeCapabilityMajor"}}});
  }
}

// The containers that a device link made: those with relocatable kernels, or else the empty ones.
std::vector<const Container*> device_links(
    const Module& module, const std::unordered_set<std::string_view>& relocatable) {
  std::vector<const Container*> links;
  std::vector<const Container*> empty;
  for (const Container& container : module.containers) {
    if (container.relocatable) continue;
    if (std::ranges::any_of(container.kernels,
                            [&](const Kernel& each) { return relocatable.contains(each.symbol); }))
      links.push_back(&container);
    const auto is_bare_cubin = [](const DeviceImage& image) {
      return image.kind == ImageKind::cubin && !image.has_code;
    };
    if (!container.images.empty() && std::ranges::all_of(container.images, is_bare_cubin))
      empty.push_back(&container);
  }
  return links.empty() ? empty : links;
}

// nvlink only warns of an object that has nothing for the link's architecture, and leaves it out.
// On a GPU that the link's cubins do not fit, the driver tries to link the objects itself.
void judge_device_link(const Binary& binary, const Question& question, Findings& findings) {
  const Module& module = binary.module();
  std::unordered_set<std::string_view> relocatable;
  std::unordered_set<std::string_view> linked;
  for (const Container& container : module.containers) {
    for (const Kernel& kernel : container.kernels)
      (container.relocatable ? relocatable : linked).insert(kernel.symbol);
  }
  const std::vector<const Container*> links = device_links(module, relocatable);
  std::vector<const Kernel*> lost;
  std::set<std::string> link_names;
  std::set<Arch> wanted;
  bool fails = false;
  for (const Container& object : module.containers) {
    const auto is_linked = [&](const Kernel& each) { return linked.contains(each.symbol); };
    if (!object.relocatable || object.kernels.empty() ||
        std::ranges::any_of(object.kernels, is_linked))
      continue;
    const auto link = std::ranges::find_if(links, [&](const Container* each) {
      return std::ranges::none_of(each->images, [&](const DeviceImage& image) {
        return choose_image(object, image.arch.sm, std::nullopt, true).image != nullptr;
      });
    });
    if (link == links.end()) continue;
    for (const Kernel& kernel : object.kernels) lost.push_back(&kernel);
    for (const DeviceImage& image : (*link)->images) link_names.insert(image.name());
    for (const DeviceImage& image : object.images) wanted.insert(image.arch);
    for (const int sm : question.gpus) {
      fails |= runs(choose_image(**link, sm, question.driver, false).fate) ||
               !runs(choose_image(object, sm, question.driver, false).fate);
    }
  }
  if (lost.empty()) return;
  std::vector<std::string> flags;
  flags.reserve(wanted.size());
  for (const Arch& arch : wanted)
    flags.push_back(fmt::format("-gencode arch={},code={}", arch.virtual_name(), arch.real_name()));
  if (!fails)
    findings.add_gap(
        {binary.path,
         "its kernels run only where the driver can link objects that no link has taken"});
  findings.add(
      {.rule = Rule::kNoKernelImage,
       .severity = fails ? Severity::error : Severity::warning,
       .subject = kernel_names(lost, 8),
       .message = fmt::format("the device link of {} was made for {}, for which its objects have "
                              "no code, and left out {}",
                              binary.path, fmt::join(link_names, " and "), kernel_names(lost)),
       .location = Location{binary.file},
       .evidence = {{"file", binary.path},
                    {"kernel_count", lost.size()},
                    {"linked_for", link_names}},
       .fixes = {
           {"Give the link the architectures of its objects; without any, nvcc takes its default",
            false, fmt::format("{}", fmt::join(flags, " "))}}});
}

void judge_interposed(const Inventory& inventory, Findings& findings) {
  std::map<std::pair<std::string, std::string>, std::vector<const Interposed*>> groups;
  for (const Interposed& each : inventory.interposed)
    groups[{each.loser->path, each.winner->path}].push_back(&each);
  for (const auto& [files, group] : groups) {
    std::vector<const Kernel*> kernels;
    kernels.reserve(group.size());
    for (const Interposed* each : group) kernels.push_back(each->kernel);
    const bool certain = group.front()->certain;
    findings.add(
        {.rule = Rule::kKernelExportedTwice,
         .severity = certain ? Severity::error : Severity::warning,
         .subject = kernel_names(kernels, 8),
         .message = fmt::format(
             "{} and {} both export {}, and each has its own CUDA runtime: {}the launches of the "
             "first reach the second, and fail with cudaErrorMissingConfiguration or do nothing",
             files.first, files.second, kernel_names(kernels),
             certain ? "" : "in a program that links both, "),
         .location = Location{group.front()->loser->file},
         .evidence = {{"file", files.first},
                      {"library", files.second},
                      {"kernel_count", kernels.size()}},
         .fixes = {{"Bind each library to its own functions, when linking it with nvcc", false,
                    "-Xlinker -Bsymbolic-functions"},
                   {"Or keep its kernels private", false, "-Xcompiler -fvisibility=hidden"}}});
  }
}

}  // namespace

void judge_lost_kernels(const Inventory& inventory, const Question& question, Findings& findings) {
  judge_interposed(inventory, findings);
  for (const Binary* binary : given_binaries(inventory)) {
    if (binary->nvidia) continue;
    if (binary->is_linked() && !awaits_device_link(binary->module()))
      judge_device_link(*binary, question, findings);
    for (const int sm : question.gpus) judge_idle_kernels(*binary, sm, question.driver, findings);
  }
}

}  // namespace cuda_doctor::binaries
