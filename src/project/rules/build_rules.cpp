#include <fmt/ranges.h>

#include <algorithm>

#include "cuda/architectures.h"
#include "project/rules/project_rules.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using Units = std::vector<const ProjectUnit*>;

// Without targets in the database, the objects that go to one folder are taken to be linked.
std::map<std::string, Units> units_by_target(const Project& project) {
  std::map<std::string, Units> targets;
  for (const ProjectUnit& unit : project) {
    const Words& words = unit.command.arguments;
    const bool is_program =
        std::ranges::none_of(parse_options(unit.dialect(), words),
                             [](const Option& option) { return option.is(kNoLink); });
    if (!unit.compiled()) continue;
    for (const std::string& program : unit.programs) targets[program].push_back(&unit);
    if (!unit.programs.empty() || (is_program && unit.target.empty())) continue;
    targets[unit.target.empty() ? unit.command.directory : unit.target].push_back(&unit);
  }
  // Two programs in one folder are not one target.
  std::erase_if(targets, [](const auto& target) {
    std::set<std::string> programs;
    for (const ProjectUnit* unit : target.second) {
      if (std::ranges::count(unit->scan.host.functions, "main", &ExportedFunction::symbol) > 0) {
        programs.insert(unit->command.file);
      }
    }
    return programs.size() > 1;
  });
  return targets;
}

bool any_image_runs_on(const std::set<std::string>& images, int sm) {
  return std::ranges::any_of(images, [&](const std::string& image) {
    return image.starts_with("sm_") ? cubin_runs_on(arch_named(image), sm)
                                    : ptx_compiles_for(arch_named(image), sm);
  });
}

void add_architecture_findings(const Units& units, Findings& findings) {
  std::map<std::string, std::set<std::string>> images_of_file;
  std::map<int, std::string> built_for;
  for (const ProjectUnit* unit : units) {
    if (unit->scan.kernels.empty() || unit->scan.images.empty()) continue;
    images_of_file[unit->command.file].insert(unit->scan.images.begin(), unit->scan.images.end());
    for (const std::string& image : unit->scan.images) {
      const Arch arch = arch_named(image);
      if (arch.suffix == 0) built_for.try_emplace(arch.sm, unit->command.file);
    }
  }
  for (const auto& [file, images] : images_of_file) {
    // Code for `a` and `f` targets is meant for those GPUs only, and is chosen at run time.
    if (std::ranges::any_of(images,
                            [](const auto& image) { return arch_named(image).suffix != 0; }))
      continue;
    std::vector<std::string> missing;
    std::vector<std::string> flags;
    std::string example;
    for (const auto& [sm, other] : built_for) {
      if (any_image_runs_on(images, sm)) continue;
      missing.push_back(fmt::format("sm_{}", sm));
      flags.push_back(fmt::format("-gencode arch=compute_{0},code=sm_{0}", sm));
      example = other;
    }
    if (missing.empty()) continue;
    Finding finding{Rule::kNoKernelImage, Severity::warning, display_path(file)};
    finding.message = fmt::format(
        "the kernels of {} will not launch on {}, which {} in the same target is built for",
        finding.subject, fmt::join(missing, " or "), display_path(example));
    finding.location = {finding.subject};
    finding.evidence = {{"images", images}, {"missing", missing}};
    finding.details = {fmt::format("built for: {}", fmt::join(images, ", "))};
    finding.fixes = {{"Build every file of the target for the same architectures.", false,
                      fmt::format("{}", fmt::join(flags, " "))}};
    const std::string scope = finding.message;
    findings.add_once(std::move(finding), scope);
  }
}

void add_string_abi_finding(const Units& units, Findings& findings) {
  constexpr std::string_view kMacro = "_GLIBCXX_USE_CXX11_ABI";
  std::set<std::string> old_abi;
  std::set<std::string> new_abi;
  for (const ProjectUnit* unit : units) {
    const bool is_old = std::ranges::count(unit->flags, fmt::format("-D{}=0", kMacro)) > 0;
    const bool uses_no_library = std::ranges::count(unit->scan.unread_macros, kMacro) > 0;
    if (unit->command.file.ends_with(".c") || uses_no_library) continue;
    (is_old ? old_abi : new_abi).insert(display_path(unit->command.file));
  }
  // A file that is built both ways belongs to two builds.
  for (const std::string& file : std::set(old_abi)) {
    if (new_abi.erase(file) > 0) old_abi.erase(file);
  }
  if (old_abi.empty() || new_abi.empty()) return;
  Finding finding{Rule::kCxx11AbiMismatch, Severity::warning, std::string(kMacro)};
  finding.message = fmt::format(
      "{} is 0 for {} and 1 for {}: a std::string or std::list that passes between them will not "
      "link, or will be misread",
      kMacro, *old_abi.begin(), *new_abi.begin());
  finding.location = {*old_abi.begin()};
  finding.evidence = {{"old_abi", old_abi}, {"new_abi", new_abi}};
  finding.fixes = {
      {fmt::format("Give every file the same value of {}; without a -D it is 1.", kMacro)}};
  findings.add_once(std::move(finding), *old_abi.begin());
}

}  // namespace

void judge_build(const Project& project, Findings& findings) {
  for (const auto& [target, units] : units_by_target(project)) {
    add_architecture_findings(units, findings);
    add_string_abi_finding(units, findings);
  }
}

std::optional<std::string> report_gaps(const Project& project, Findings& findings) {
  std::optional<std::string> fallback;
  for (const ProjectUnit& unit : project) {
    for (const NotChecked& gap : unit.scan.gaps) {
      findings.add_gap(
          {fmt::format("{} in {}", gap.what, display_path(unit.command.file)), gap.why});
    }
    if (unit.scan.fallback.empty() || fallback) continue;
    fallback = unit.scan.fallback;
    findings.add({Rule::kPlainNvccFallback, Severity::note, unit.command.arguments[0],
                  *fallback + ", so whole nvcc calls were used: slower, and not cached"});
  }
  return fallback;
}

Summary project_summary(const Project& project) {
  std::set<std::string> files;
  std::map<std::string, std::size_t> kernels;
  std::set<std::pair<std::string, Location>> types;
  std::set<std::pair<std::string_view, Location>> functions;
  for (const ProjectUnit& unit : project) {
    if (!unit.compiled()) continue;
    files.insert(unit.command.file);
    kernels[unit.command.file] = std::max(kernels[unit.command.file], unit.scan.kernels.size());
    for (const CrossingType& type : unit.scan.types) types.emplace(type.name, type.location);
    for (const SharedFunction& function : unit.scan.definitions.functions) {
      if (function.is_vague) functions.emplace(function.name, function.location);
    }
  }
  std::size_t kernel_count = 0;
  for (const auto& [file, count] : kernels) kernel_count += count;
  return {.files = files.size(),
          .kernels = kernel_count,
          .types = types.size(),
          .shared_functions = functions.size()};
}

}  // namespace cuda_doctor
