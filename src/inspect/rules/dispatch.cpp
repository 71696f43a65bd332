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

std::string without_generations(std::string path) {
  RE2::GlobalReplace(&path, generation_in_name(), "*");
  return path;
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

}  // namespace

SiblingFiles::SiblingFiles(const Inventory& inventory, int sm) {
  for (const Binary& binary : inventory.binaries) {
    const std::string pattern = without_generations(binary.path);
    if (pattern != binary.path &&
        std::ranges::any_of(assess_kernels(binary, sm, std::nullopt), runs, &KernelFate::fate)) {
      serving_[pattern].push_back(&binary);
    }
  }
}

bool SiblingFiles::stand_in_for(const Binary& binary) const {
  const auto found = serving_.find(without_generations(binary.path));
  return found != serving_.end() && (found->second.size() > 1 || found->second.front() != &binary);
}

bool names_generation(const std::string& text) {
  return RE2::PartialMatch(text, generation_in_name());
}

DispatchEvidence::DispatchEvidence(const SiblingFiles& siblings, const Binary& binary,
                                   const std::vector<KernelFate>& fates, int sm)
    : binary_(binary),
      sm_(sm),
      query_(capability_query(binary)),
      has_sibling_file_(siblings.stand_in_for(binary)) {
  const Container* last = nullptr;
  for (const KernelFate& kernel : fates) {
    if (kernel.fate > Fate::ptx_too_new || kernel.container == last) continue;
    last = kernel.container;
    working_arch_lists_.insert(arch_list(*last));
  }
}

Query capability_query(const Binary& binary) {
  Query query = Query::absent;
  for (const Module& module : binary.modules) {
    const bool through_torch = std::ranges::any_of(module.imports, [](const Import& symbol) {
      return symbol.name.starts_with("_ZN2at4cuda") && contains(symbol.name, "DeviceProperties");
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
  if (names_generation(kernel.kernel->symbol)) return Severity::note;
  const auto [known, is_new] = specialised_.try_emplace(kernel.container);
  if (is_new) known->second = is_specialised(*kernel.container);
  if (!known->second && kernel.fate != Fate::not_in_image) return Severity::error;
  return query_ == Query::present ? Severity::note : Severity::warning;
}

}  // namespace cuda_doctor::binaries
