#include "inspect/rules/dispatch.h"

#include <re2/re2.h>

#include <algorithm>

#include "cuda/known_libraries.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

const RE2& generation_in_name() {
  static const RE2 kPattern("(?i)sm_?[1-9][0-9]{1,2}[af]?|volta|turing|ampere|hopper|blackwell");
  return kPattern;
}

std::set<int> arch_list(const Container& container) {
  std::set<int> list;
  for (const DeviceImage& image : container.images) list.insert(image.arch.sm);
  return list;
}

bool reads_capability(const CallSite& site) {
  constexpr std::int64_t kMajorAttribute = 75;
  constexpr std::int64_t kMinorAttribute = 76;
  if (!is_one_of(site.callee, kAttributeQueries)) return is_one_of(site.callee, kCapabilityQueries);
  const std::int64_t attribute = site.arguments[1].value_or(kMajorAttribute);
  return attribute == kMajorAttribute || attribute == kMinorAttribute;
}

// A package with ops_sm90.so beside ops_sm100.so loads one of them.
bool has_sibling_for(const Inventory& inventory, const Binary& binary, int sm) {
  const auto pattern = [](std::string path) {
    RE2::GlobalReplace(&path, generation_in_name(), "*");
    return path;
  };
  const std::string own = pattern(binary.path);
  return own != binary.path && std::ranges::any_of(inventory.binaries, [&](const Binary& other) {
           if (&other == &binary || pattern(other.path) != own) return false;
           return std::ranges::any_of(assess_kernels(other, sm, std::nullopt), runs,
                                      &KernelFate::fate);
         });
}

}  // namespace

DispatchEvidence::DispatchEvidence(const Inventory& inventory, const Binary& binary,
                                   const std::vector<KernelFate>& fates, int sm)
    : binary_(binary),
      sm_(sm),
      query_(capability_query(binary)),
      has_sibling_file_(has_sibling_for(inventory, binary, sm)) {
  const Container* last = nullptr;
  for (const KernelFate& kernel : fates) {
    if (kernel.fate > Fate::ptx_too_new || kernel.container == last) continue;
    last = kernel.container;
    working_arch_lists_.insert(arch_list(*last));
  }
}

DispatchEvidence::Query DispatchEvidence::capability_query(const Binary& binary) {
  Query query = Query::absent;
  for (const Module& module : binary.modules) {
    const bool through_torch = std::ranges::any_of(module.imports, [](const std::string& symbol) {
      return symbol.starts_with("_ZN2at4cuda") && contains(symbol, "DeviceProperties");
    });
    if (through_torch || std::ranges::any_of(module.calls, reads_capability)) return Query::present;
    if (!module.runtime_calls_visible) query = Query::unknown;
  }
  return query;
}

// A stale object has a list that is part of the others', and ends too early. A specialised one
// uses one GPU's features, starts at a newer GPU, or shares no architecture with a working one.
bool DispatchEvidence::is_specialised(const Container& container) const {
  const std::set<int> own = arch_list(container);
  const auto suffixed = [](const DeviceImage& image) { return image.arch.suffix != 0; };
  if (*own.begin() > sm_) return true;
  if (own.size() <= 2 && std::ranges::any_of(container.images, suffixed)) return true;
  if (std::ranges::all_of(container.images, suffixed)) return true;
  return std::ranges::any_of(working_arch_lists_, [&](const std::set<int>& other) {
    return std::ranges::none_of(other, [&](int sm) { return own.contains(sm); });
  });
}

Severity DispatchEvidence::severity(const KernelFate& kernel) {
  if (has_sibling_file_) return Severity::note;
  if (working_arch_lists_.empty()) return Severity::error;
  if (binary_.nvidia) return Severity::note;
  if (query_ == Query::absent) return Severity::error;
  if (RE2::PartialMatch(kernel.kernel->symbol, generation_in_name())) return Severity::note;
  const auto [known, is_new] = specialised_.try_emplace(kernel.container);
  if (is_new) known->second = is_specialised(*kernel.container);
  if (!known->second && kernel.fate != Fate::not_in_image) return Severity::error;
  return query_ == Query::present ? Severity::note : Severity::warning;
}

}  // namespace cuda_doctor::binaries
