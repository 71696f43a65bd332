#include "project/rules/code_rules.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cuda/architectures.h"
#include "layout/type_names.h"
#include "project/rules/cause_words.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

CodeFinding host_call_finding(const ProjectUnit& unit, const HostCall& call) {
  const std::string kernel = function_label(call.kernel);
  Finding finding{Rule::kHostFunctionInDeviceCode, Severity::error, function_label(call.callee)};
  finding.message = fmt::format(
      "kernel {} reaches {}, which exists only on the host: nvcc drops the call, and with it the "
      "code around it",
      kernel, finding.subject);
  finding.location = shown_location(call.call, unit);
  finding.evidence = {{"kernel", kernel}, {"callee", demangle(call.callee)}};
  show_lines(finding, call.lines);
  const std::string flag = "--expt-relaxed-constexpr";
  finding.fixes = {{"If it is constexpr, let device code call it.", false, flag},
                   {fmt::format("Mark {} `__host__ __device__`, or call a device function in its "
                                "place, such as one of cuda::std.",
                                simple_name(finding.subject))}};
  return {std::move(finding), {&unit}, {flag}};
}

CodeFinding missing_feature_finding(const ProjectUnit& unit, const MissingFeature& missing) {
  Finding finding{Rule::kArchTooLowForFeature, Severity::error, function_label(missing.kernel)};
  finding.message = fmt::format("{} cannot be assembled for {}: {}", finding.subject, missing.arch,
                                missing.complaint);
  finding.location = shown_location(missing.location, unit);
  finding.evidence = {{"arch", missing.arch}, {"error", missing.complaint}};
  show_lines(finding, missing.lines);
  // What no later architecture takes over is in the `a` variant, if in this one at all.
  const Arch needed = missing.needed_arch.empty() ? Arch{arch_named(missing.arch).sm, 'a'}
                                                  : arch_named(missing.needed_arch);
  const Fix guard{
      "Keep the instruction from the architectures that lack it, with `#if` on __CUDA_ARCH__ and "
      "another way in the `#else`."};
  if (needed.suffix != 0 && needed.sm < 90) {
    finding.fixes = {guard};
    return {std::move(finding)};
  }
  const std::string flag =
      fmt::format("-gencode=arch={},code={}", needed.virtual_name(), needed.real_name());
  finding.fixes = {{fmt::format("If it need not run on {}, build for {} in its place.",
                                missing.arch, needed.real_name()),
                    false, flag},
                   guard};
  return {std::move(finding), {&unit}, {flag}, true};
}

bool is_launched(const ProjectUnit& unit, const std::string& kernel) {
  const auto& launched = unit.scan.kernel_facts.launched;
  return !launched || std::ranges::count(*launched, kernel) > 0;
}

// A program that asks which GPU it has may well choose its kernels by that. One that is silently
// empty wherever it is built, in a file that does not ask, is no such choice. A question about
// a kernel's attributes does not count there: launch wrappers ask it of every kernel.
bool may_be_avoided(const ProjectUnit& unit, const HollowKernel& kernel, bool program_asks) {
  const bool is_always_empty = kernel.works_on.empty() && kernel.traps_on.empty();
  const auto asks = [&](const std::string& symbol) {
    return names_capability_query(symbol) &&
           !(is_always_empty && contains(symbol, "FuncGetAttribute"));
  };
  return std::ranges::any_of(unit.scan.host.undefined_symbols, asks) ||
         (program_asks && !is_always_empty);
}

CodeFinding hollow_kernel_finding(const ProjectUnit& unit, const HollowKernel& kernel,
                                  bool program_asks) {
  Finding finding{Rule::kEmptyKernel, Severity::warning, function_label(kernel.symbol)};
  std::vector<std::string> fates;
  if (!kernel.empty_on.empty())
    fates.push_back(fmt::format("does nothing on {}", fmt::join(kernel.empty_on, ", ")));
  if (!kernel.traps_on.empty())
    fates.push_back(fmt::format("only traps on {}", fmt::join(kernel.traps_on, ", ")));
  finding.message = fmt::format("kernel {} {}, and is launched without asking which GPU there is",
                                finding.subject, fmt::join(fates, " and "));
  if (kernel.works_on.empty() && !program_asks) finding.severity = Severity::error;
  finding.location = shown_location(kernel.location, unit);
  finding.evidence = {
      {"empty_on", kernel.empty_on}, {"traps_on", kernel.traps_on}, {"works_on", kernel.works_on}};
  show_lines(finding, kernel.lines);
  if (!kernel.works_on.empty())
    finding.details.push_back(fmt::format("works on     {}", fmt::join(kernel.works_on, ", ")));
  if (!kernel.guard.file.empty()) {
    finding.evidence["conditional"] = shown_location(kernel.guard, unit);
    finding.details.push_back("cause        the conditional at " + shown_place(kernel.guard));
  }
  finding.fixes = {{"Give it a body for every architecture that it is built for, or build only for "
                    "those that it supports."},
                   {"Or launch it only where cudaDevAttrComputeCapabilityMajor is high enough."}};
  return {std::move(finding)};
}

}  // namespace

bool is_assembled(const ProjectUnit& unit) {
  return std::ranges::none_of(parse_options(Dialect::nvcc, unit.command.arguments),
                              [](const Option& option) {
                                return option.name == "-ptx" || option.name == "-optix-ir" ||
                                       option.name == "-ltoir" || option.name == "-E";
                              });
}

void show_lines(Finding& finding, const FaultLines& lines) {
  if (const Location& launch = lines.launch.place; !launch.file.empty()) {
    finding.evidence["launch"] = Location{display_path(launch.file), launch.line};
    finding.details.push_back(quoted("launched at", lines.launch));
  }
  if (!lines.in_kernel.place.file.empty())
    finding.details.push_back(quoted("kernel", lines.in_kernel));
}

Location shown_location(const Location& location, const ProjectUnit& unit) {
  if (location.file.empty()) return {display_path(unit.command.file)};
  return {display_path(location.file), location.line};
}

std::vector<CodeFinding> code_findings(const Project& project, Extent extent) {
  const bool program_asks =
      extent == Extent::one_shard || std::ranges::any_of(project, [](const ProjectUnit& unit) {
        return unit.scan.kernel_facts.launches.habits.asks_device;
      });
  std::vector<CodeFinding> findings;
  // The instances of a template, and the files that include one header, show one fault.
  std::set<std::tuple<RuleId, std::optional<Location>, std::string>> said;
  const auto add = [&](CodeFinding found) {
    const Finding& finding = found.finding;
    if (said.emplace(finding.rule, finding.location, simple_name(finding.subject)).second)
      findings.push_back(std::move(found));
  };
  for (const ProjectUnit& unit : project) {
    const CodeFacts& code = unit.scan.kernel_facts.code;
    for (const HostCall& call : code.host_calls) add(host_call_finding(unit, call));
    for (const MissingFeature& missing : code.missing_features) {
      if (is_assembled(unit)) add(missing_feature_finding(unit, missing));
    }
    for (const HollowKernel& kernel : code.hollow_kernels) {
      if (is_launched(unit, kernel.symbol) && !may_be_avoided(unit, kernel, program_asks))
        add(hollow_kernel_finding(unit, kernel, program_asks));
    }
  }
  return findings;
}

}  // namespace cuda_doctor
