#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <unordered_map>

#include "binary/symbol_names.h"
#include "cuda/known_libraries.h"
#include "inspect/rules/families.h"
#include "inspect/rules/install_advice.h"
#include "inspect/rules/similar_symbols.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

enum class Cause {
  cuda_library,
  driver,
  torch,
  string_abi,
  thrust,
  hidden_template,
  hidden_kernel,
  no_device_link,
  not_linked,
  absent
};

// Symbols of one file that are not found for one reason.
struct SymbolGroup {
  Cause cause = Cause::absent;
  const Binary* other = nullptr;  // the file that has to do with it, if one does
  const Definition* twin = nullptr;
  std::vector<const Unbound*> needs;

  const Unbound& first() const { return *needs.front(); }
};

using KernelHomes = std::unordered_map<std::string_view, const Binary*>;

KernelHomes homes_of_unbound_kernels(const Inventory& inventory) {
  KernelHomes homes;
  for (const Unbound& need : inventory.unbound) homes.emplace(need.import->name, nullptr);
  for (const Binary& binary : inventory.binaries) {
    for (const Module& module : binary.modules) {
      for (const Container& container : module.containers) {
        for (const Kernel& kernel : container.kernels) {
          if (const auto home = homes.find(kernel.symbol); home != homes.end())
            home->second = &binary;
        }
      }
    }
  }
  return homes;
}

std::optional<SymbolGroup> find_cause(const Unbound& need, const Twins& twins,
                                      const KernelHomes& kernels, bool has_torch) {
  const std::string& name = need.import->name;
  if (name.starts_with("__cudaRegisterLinkedBinary_")) {
    return need.load && !need.supplier ? std::optional(SymbolGroup{Cause::no_device_link})
                                       : std::nullopt;
  }
  if (const Definition* twin = twins.of(need)) {
    return {
        {uses_new_abi(name) != uses_new_abi(twin->symbol->name) ? Cause::string_abi : Cause::thrust,
         twin->binary, twin}};
  }
  if (const Binary* home = kernels.at(name); home && !need.supplier) {
    return {
        {function_name(name).ends_with('>') ? Cause::hidden_template : Cause::hidden_kernel, home}};
  }
  if (!need.decided) return std::nullopt;
  if (need.library && is_driver_library(need.library->name))
    return {{Cause::driver, need.library->found}};
  if (need.library && need.library->found->nvidia)
    return {{Cause::cuda_library, need.library->found}};
  // A PyTorch that the process does not load is another package's own.
  const bool other_torch =
      need.supplier && need.load->host->has_torch && need.load->loads(need.supplier);
  if (has_torch && is_torch_symbol(name) && (!need.supplier || other_torch))
    return {{Cause::torch}};
  return need.supplier && need.import->version.empty()
             ? SymbolGroup{Cause::not_linked, need.supplier}
             : SymbolGroup{Cause::absent};
}

Severity severity_of(const SymbolGroup& group) {
  const Unbound& need = group.first();
  if (need.load == nullptr) return Severity::error;
  const Load& load = *need.load;
  if (load.python.is_spare) return Severity::note;
  // A package is meant for other machines, which have their own libraries.
  const bool from_this_machine =
      need.binary->package && need.library && need.library->found && !need.library->found->package;
  if (from_this_machine || group.cause == Cause::driver) return Severity::warning;
  if (group.cause == Cause::cuda_library)
    return load.merely_wraps(*need.library) ? Severity::note : Severity::error;
  if (load.python.on_demand || (load.root->nvidia && !load.root->named)) return Severity::note;
  // A package may make a library global before it imports one of its modules, as a bridge to
  // PyTorch.
  const bool preloads =
      load.python.preloads || (load.root->package && load.root->package->preloads);
  const bool unlinked =
      group.cause == Cause::not_linked ||
      (is_torch_symbol(need.import->name) && !load.host->has_torch && load.python.environment);
  if (unlinked && (preloads || load.python.has_working_sibling)) return Severity::note;
  if (group.cause == Cause::not_linked && !load.root->is_program() &&
      load.host->program == nullptr) {
    return need.supplier_is_host || is_torch_library(group.other->name()) ? Severity::note
                                                                          : Severity::warning;
  }
  // The JVM leaves functions until they are called.
  const bool all_lazy =
      std::ranges::all_of(group.needs, [](const Unbound* each) { return each->import->lazy; });
  return load.host->kind == HostProcess::jvm && all_lazy ? Severity::warning : Severity::error;
}

// Says what is needed and what comes nearest. The rule and the rest are left to the caller.
Finding symbol_finding(const SymbolGroup& group) {
  constexpr std::size_t kMostListed = 100;
  const Unbound& need = group.first();
  const Import& import = *need.import;
  std::vector<std::string> names;
  std::vector<std::string> symbols;
  for (const Unbound* each :
       std::span(group.needs).first(std::min(group.needs.size(), kMostListed))) {
    symbols.push_back(each->import->name);
    names.push_back(abbreviate(replace_all(function_name(symbols.back()), "[abi:cxx11]", ""), 100));
  }
  Finding finding{Rule::kUndefinedSymbol,
                  severity_of(group),
                  list_some(names, 8),
                  fmt::format("{} needs {}", need.place(), list_some(names)),
                  Location{(need.binary->given ? need.binary : need.load->root)->file},
                  {{"file", need.place()},
                   {"needs", import.name},
                   {"symbols", symbols},
                   {"symbol_count", group.needs.size()}}};
  finding.details = {"needs   " + demangle(import.name) +
                     (import.version.empty() ? "" : ", version " + import.version)};
  if (group.other != nullptr)
    finding.evidence["library"] = group.twin ? group.twin->place() : group.other->path;
  if (group.twin != nullptr) {
    finding.evidence["defines"] = group.twin->name();
    finding.details.push_back("defined " + group.twin->spelling());
  } else if (const auto nearest = need.decided && group.cause != Cause::not_linked
                                      ? nearest_definition(need)
                                      : std::nullopt) {
    finding.evidence["nearest"] = nearest->name();
    finding.details.push_back(
        fmt::format("nearest {}, in {}", nearest->spelling(), nearest->place()));
  }
  if (need.load && need.load->root != need.binary)
    finding.details.push_back("loaded by " + need.load->root->path);
  return finding;
}

void word_twins(const SymbolGroup& group, Finding& finding) {
  const Unbound& need = group.first();
  const std::string owner = group.twin->place();
  if (group.cause == Cause::thrust) {
    const auto space = [](const std::string& symbol) {
      return thrust_namespace(symbol).empty() ? "no inline namespace" : thrust_namespace(symbol);
    };
    finding.rule = Rule::kThrustNamespaceMismatch;
    finding.message += fmt::format(" with Thrust's types in {}, and {} defines it with them in {}",
                                   space(need.import->name), owner, space(group.twin->name()));
    finding.fixes = {
        {"Pass pointers and sizes between the two, and no type of Thrust or CUB"},
        {"Or compile both as CUDA (-x cu), with one toolkit and the same architectures"}};
    return;
  }
  const bool is_new = uses_new_abi(need.import->name);
  finding.rule = Rule::kCxx11AbiMismatch;
  finding.message += fmt::format(
      " with the {} std::string ABI, and {} defines it with the {} one: \"undefined symbol\"",
      is_new ? "new" : "old", owner, is_new ? "old" : "new");
  finding.fixes = {{fmt::format("Rebuild {} with the ABI of {}", need.place(), owner), false,
                    fmt::format("-D_GLIBCXX_USE_CXX11_ABI={}", is_new ? 0 : 1)}};
  if (need.binary->owner)
    finding.fixes.insert(finding.fixes.begin(), rebuild_package_fix(*need.binary->owner));
}

void word_device_code(const SymbolGroup& group, Finding& finding) {
  if (group.cause == Cause::no_device_link) {
    finding.rule = Rule::kDeviceLinkStepMissing;
    finding.subject = group.first().import->name;
    finding.message = group.first().place() +
                      " holds relocatable device code that was never device-linked, so loading it "
                      "fails with \"undefined symbol\"";
    std::set<std::string> flags;
    for (const Container& container : group.first().module->containers) {
      for (const DeviceImage& image : container.images) {
        flags.insert(fmt::format("-gencode arch={},code={}", image.arch.virtual_name(),
                                 image.arch.real_name()));
      }
    }
    finding.fixes = {{"Link with nvcc, or add the object of a device link, with the architectures "
                      "of the objects",
                      false,
                      fmt::format("nvcc -dlink {} -Xcompiler -fPIC OBJECTS -o device_link.o",
                                  fmt::join(flags, " "))},
                     {"In CMake, set CUDA_RESOLVE_DEVICE_SYMBOLS"}};
    return;
  }
  const bool is_template = group.cause == Cause::hidden_template;
  if (is_template) finding.rule = Rule::kKernelTemplateStubHidden;
  finding.message +=
      fmt::format(", a kernel whose host function {} keeps private, as CUDA 13 does by default",
                  group.other->path);
  finding.fixes = {
      {"Launch it, or take its address, in a plain function of the file that defines it"},
      {"Or compile that file with", false,
       std::string(is_template ? "-static-global-template-stub=false " : "") +
           "--device-entity-has-hidden-visibility=false"}};
}

void word_release(const SymbolGroup& group, Finding& finding) {
  const Unbound& need = group.first();
  if (group.cause == Cause::torch) {
    const PythonEnvironment* environment = need.load->python.environment;
    const bool known = environment && environment->torch && !environment->torch->version.empty();
    finding.rule = Rule::kTorchExtensionAbiMismatch;
    finding.message += fmt::format(", which {} does not have: it was built for another release",
                                   known ? "torch " + environment->torch->version : "this PyTorch");
    finding.fixes = torch_fit_fixes(*need.binary);
    return;
  }
  finding.subject = need.library->name;
  finding.message += fmt::format(
      ", which {} does not have: it is of another release than that file was built with",
      describe_copy(*need.library));
  finding.rule =
      group.cause == Cause::driver ? Rule::kDriverTooOld : Rule::kCudaLibraryVersionMismatch;
  finding.fixes = group.cause == Cause::driver ? std::vector<Fix>{{"Upgrade the driver"}}
                                               : right_copy_fixes(*need.load, *need.library);
}

void word_undefined(const SymbolGroup& group, Finding& finding) {
  const Unbound& need = group.first();
  if (group.cause == Cause::not_linked) {
    finding.message += fmt::format(
        ", which only {} defines; it is not linked to that file, and fails unless the process has "
        "loaded it for all to use",
        group.other->path);
    finding.fixes = {{fmt::format("Link it to {}", group.other->name())}};
    return;
  }
  const bool later = need.import->lazy &&
                     (need.load->root->is_program() || need.load->host->kind == HostProcess::jvm);
  finding.message += fmt::format(", which {}: {} with \"undefined symbol\"",
                                 need.library ? describe_copy(*need.library) + " does not define"
                                              : "no library that it loads defines",
                                 later ? "the first call ends the process" : "loading fails");
  if (need.binary->owner) finding.fixes.push_back(rebuild_package_fix(*need.binary->owner));
  finding.fixes.push_back(
      {"Link the file or the release that defines it. With this flag, the link of a library shows "
       "what it lacks",
       false, "-Wl,--no-undefined"});
}

Finding report_symbols(const SymbolGroup& group) {
  Finding finding = symbol_finding(group);
  if (group.cause <= Cause::torch) {
    word_release(group, finding);
  } else if (group.cause <= Cause::thrust) {
    word_twins(group, finding);
  } else if (group.cause <= Cause::no_device_link) {
    word_device_code(group, finding);
  } else {
    word_undefined(group, finding);
  }
  return finding;
}

}  // namespace

void judge_symbols(const Inventory& inventory, Findings& findings) {
  if (inventory.unbound.empty()) return;
  const Twins twins(inventory);
  const KernelHomes kernels = homes_of_unbound_kernels(inventory);
  const bool has_torch = std::ranges::any_of(
      inventory.binaries, [](const Binary& binary) { return is_torch_library(binary.name()); });
  std::map<std::tuple<Cause, std::string, std::string>, SymbolGroup> groups;
  for (const Unbound& need : inventory.unbound) {
    const std::optional<SymbolGroup> cause = find_cause(need, twins, kernels, has_torch);
    if (!cause) continue;
    groups.try_emplace({cause->cause, need.place(), cause->other ? cause->other->path : ""}, *cause)
        .first->second.needs.push_back(&need);
  }
  for (const auto& [key, group] : groups) {
    // A link by nvcc brings the runtime as well.
    const bool follows = group.cause == Cause::absent &&
                         groups.contains({Cause::no_device_link, std::get<1>(key), ""});
    if (!follows) findings.add(report_symbols(group));
  }
}

}  // namespace cuda_doctor::binaries
