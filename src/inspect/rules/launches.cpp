#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "binary/symbol_names.h"
#include "cuda/known_libraries.h"
#include "inspect/rules/families.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

bool calls_any(const Module& module, SymbolList functions) {
  return std::ranges::any_of(
      module.calls, [&](const CallSite& site) { return is_one_of(site.callee, functions); });
}

// The code that asks for errors, by the symbols that it uses and defines.
class Checkers {
 public:
  explicit Checkers(const Inventory& inventory) {
    for (const Binary& binary : inventory.binaries) {
      for (const Module& module : binary.modules) {
        const auto imports = [&](std::string_view query) { return module.imports_symbol(query); };
        if (binary.nvidia || std::ranges::none_of(kErrorQueries, imports)) continue;
        for (const Import& import : module.imports)
          users_.try_emplace(import.name, &binary, &module);
        for (const Export& offer : module.exports)
          definers_.try_emplace(offer.name, &binary, &module);
      }
    }
  }

  // Code that shares the launcher's runtime, and calls it or is called by it.
  std::optional<std::string> beside(const Module& launcher) const {
    if (launcher.static_runtime) return std::nullopt;
    for (const Import& import : launcher.imports) {
      if (const auto found = definers_.find(import.name); found != definers_.end())
        return describe(found->second);
    }
    for (const Export& offer : launcher.exports) {
      if (const auto found = users_.find(offer.name); found != users_.end())
        return describe(found->second);
    }
    return std::nullopt;
  }

 private:
  using Place = std::pair<const Binary*, const Module*>;
  static std::string describe(const Place& place) { return place.first->describe(*place.second); }

  std::unordered_map<std::string_view, Place> users_;
  std::unordered_map<std::string_view, Place> definers_;
};

void judge_unchecked(const Checkers& checkers, const Binary& binary, const Module& module,
                     Findings& findings) {
  if (!calls_any(module, kChevronLaunches) || calls_any(module, kErrorQueries)) return;
  const std::string place = binary.describe(module);
  Finding finding{Rule::kUncheckedLaunch, Severity::warning, place, "", Location{binary.file}};
  finding.message =
      fmt::format("{} launches kernels with <<<>>> and never calls cudaGetLastError", place);
  if (const auto neighbour = checkers.beside(module)) {
    finding.severity = Severity::note;
    finding.message += fmt::format("; {} does, and may do it on its behalf", *neighbour);
  } else {
    finding.message +=
        ": a launch that is refused does nothing, and synchronising does not report it";
  }
  std::vector<std::string> callers;
  for (const CallSite& site : module.calls) {
    if (is_one_of(site.callee, kChevronLaunches) && !site.caller.empty()) {
      callers.push_back(abbreviate(function_name(site.caller), 80));
    }
  }
  if (!callers.empty()) finding.details = {"launches are in " + list_some(callers)};
  finding.evidence = {{"file", place}};
  finding.fixes = {{"Ask for the error after each launch", false,
                    "kernel<<<grid, block>>>(arguments);\n"
                    "if (cudaError_t error = cudaGetLastError()) return error;"}};
  findings.add(std::move(finding));
}

// For a kernel template that no device pass instantiated, nvcc leaves a placeholder that launches
// a null function with null arguments.
bool is_placeholder_launch(const CallSite& site) {
  return is_one_of(site.callee, kKernelLaunches) && site.arguments[0] == 0 &&
         site.arguments[5] == 0;
}

// An inlined placeholder has lost its name, but most likely other instances of it have code.
std::string likely_templates(const Module& module) {
  constexpr std::size_t kMostCandidates = 3;
  std::set<std::string> names;
  for (const Container& container : module.containers) {
    for (const Kernel& kernel : container.kernels) {
      const std::string name = function_name(kernel.symbol);
      if (name.ends_with('>')) names.insert(name.substr(0, name.find('<')));
      if (names.size() > kMostCandidates) return "";
    }
  }
  return names.empty() ? "" : fmt::format(" (perhaps an instance of {})", fmt::join(names, " or "));
}

void judge_placeholders(const Binary& binary, const Module& module, Findings& findings) {
  constexpr std::string_view kWrapper = "__wrapper__device_stub_";
  std::set<std::string> callers;
  for (const CallSite& site : module.calls) {
    if (is_placeholder_launch(site)) callers.insert(function_name(site.caller));
  }
  if (callers.empty()) return;
  std::vector<std::string> kernels;
  bool named = false;
  for (const std::string& caller : callers) {
    named |= contains(caller, kWrapper);
    const std::string inlined = caller.empty() ? "a kernel" : "the kernel launched in " + caller;
    kernels.push_back(
        abbreviate(contains(caller, kWrapper) ? replace_all(caller, kWrapper, "") : inlined, 160));
  }
  const std::string place = binary.describe(module);
  const std::string hint = named ? "" : likely_templates(module);
  Finding finding{Rule::kKernelWithoutDeviceCode, named ? Severity::error : Severity::warning,
                  list_some(kernels, 8) + hint, "", Location{binary.file}};
  finding.message = fmt::format(
      "{} has a launch but no device code for {}: when that launch is reached it fails on every "
      "GPU, with \"invalid device function\"",
      place, list_some(kernels) + hint);
  if (!named) finding.details = {"an unoptimised, unstripped build shows the kernel's name"};
  finding.evidence = {{"file", place}, {"kernels", kernels}};
  finding.fixes = {
      {"Instantiate the kernel template where the device pass sees it: take the launch "
       "out of its `__CUDA_ARCH__` condition, or add an explicit instantiation"}};
  findings.add(std::move(finding));
}

bool has_kernels(const Module& module) {
  return std::ranges::any_of(module.containers,
                             [](const Container& container) { return !container.kernels.empty(); });
}

void note_blind_spot(const Binary& binary, Findings& findings) {
  const auto blind = std::ranges::find_if(binary.modules, [](const Module& module) {
    if (module.kind == ModuleKind::device_code || !has_kernels(module)) return false;
    return !module.runtime_calls_visible || !module.code_was_read;
  });
  if (blind == binary.modules.end()) return;
  Finding note{Rule::kNotVisibleInBinary, Severity::note, binary.path, "", Location{binary.file}};
  note.message = fmt::format(
      "{} {}, so it does not show whether {}every launched kernel has device code", binary.path,
      blind->code_was_read ? "is stripped and has a static CUDA runtime"
                           : "holds " + (blind->windows ? "Windows" : blind->machine) +
                                 " code, which is not decoded",
      blind->runtime_calls_visible ? "" : "launches are checked, or whether ");
  if (blind->code_was_read)
    note.fixes = {{"Inspect it before it is stripped, or its object files"}};
  findings.add(std::move(note));
}

}  // namespace

void judge_launches(const Inventory& inventory, Findings& findings) {
  const Checkers checkers(inventory);
  for (const Binary* binary : given_binaries(inventory)) {
    if (binary->nvidia) continue;
    for (const Module& module : binary->modules) {
      if (!module.runtime_calls_visible) continue;
      judge_placeholders(*binary, module, findings);
      judge_unchecked(checkers, *binary, module, findings);
    }
    note_blind_spot(*binary, findings);
  }
}

}  // namespace cuda_doctor::binaries
