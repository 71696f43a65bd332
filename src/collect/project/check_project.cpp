#include "collect/project/check_project.h"

#include <fmt/format.h>

#include <algorithm>

#include "collect/project/build_faults.h"
#include "collect/project/causes.h"
#include "rules/project/project_rules.h"
#include "rules/project/shards.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// One wrong flag can upset hundreds of types, and finding a cause takes compiles.
constexpr std::size_t kMostCausesSought = 12;
constexpr std::size_t kMostProbedFlagSets = 4;

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

std::vector<DatabaseEntry> checkable_entries(const Selection& selection, Report& report) {
  std::vector<DatabaseEntry> entries;
  for (const DatabaseEntry& entry : selection.entries) {
    std::string problem = entry.problem;
    if (is_cuda_given_to_host(entry)) {
      report.findings.push_back(cuda_given_to_host_finding(entry));
      problem = "it is not compiled as CUDA";
    } else if (problem.empty() && !fs::exists(entry.command.file)) {
      problem = "it does not exist; if the build generates it, check after that step";
    }
    if (problem.empty()) {
      entries.push_back(entry);
    } else {
      add_once(report.not_checked, {display_path(entry.command.file), problem});
    }
  }
  return entries;
}

// A command that shows the finding again, with only the files that it takes.
std::vector<std::string> check_command_for(const ProjectRequest& request,
                                           const std::vector<const ProjectUnit*>& units) {
  std::vector<std::string> command = {"cuda-doctor", "check", "--no-probes"};
  if (!request.build_folder.empty()) command.insert(command.end(), {"-p", request.build_folder});
  for (const ProjectUnit* unit : units) command.push_back(display_path(unit->command.file));
  for (const std::string& nvcc : request.nvccs) command.push_back("--nvcc=" + nvcc);
  for (const std::string& compiler : request.host_compilers)
    command.push_back("--host-compiler=" + compiler);
  for (const std::string& arch : request.archs) command.push_back("--arch=" + arch);
  if (!request.flags.empty()) command.emplace_back("--");
  command.insert(command.end(), request.flags.begin(), request.flags.end());
  return command;
}

void report_layouts(const ProjectRequest& request, const Project& project, ProjectScanner& scanner,
                    Report& report) {
  std::size_t sought = 0;
  const auto cause_of = [&](const auto& difference) {
    return ++sought <= kMostCausesSought ? find_cause(difference, scanner) : LayoutCause();
  };
  for (const SideDifference& difference : side_differences(project)) {
    report.findings.push_back(side_difference_finding(difference, cause_of(difference)));
    if (!difference.type->host_use_unseen)
      report.findings.back().reproduce = check_command_for(request, {difference.unit});
  }
  for (const FileDifference& difference : file_differences(project)) {
    report.findings.push_back(file_difference_finding(difference, cause_of(difference)));
    report.findings.back().reproduce =
        check_command_for(request, {difference.unit, difference.other_unit});
  }
}

std::vector<Finding> check_macros(const Project& project, ProjectScanner& scanner) {
  if (macros_read_nowhere(project).empty()) return {};
  std::set<std::string> paths;
  for (const ProjectUnit& unit : project)
    paths.insert(unit.scan.sources.begin(), unit.scan.sources.end());
  MacroUse use;
  for (const std::string& path : paths) {
    if (fs::is_regular_file(path)) add_macro_use(read_file(path), use);
  }
  std::vector<Finding> findings = misspelt_macro_findings(project, use);
  for (Finding& finding : findings) {
    const auto unit = std::ranges::find_if(project, [&](const ProjectUnit& candidate) {
      return std::ranges::count(candidate.flags, finding.subject) > 0;
    });
    // The right spelling must be one that a file reads, and the file must compile with it.
    Fix& fix = finding.fixes.at(0);
    const UnitScan& scan = scanner.rescan(*unit, arguments_with(*unit, {fix.code}));
    fix.verified =
        unit->is_cuda && scan.outcome == UnitScan::Outcome::compiled &&
        std::ranges::count(scan.unread_macros, finding.evidence["meant"].get<std::string>()) == 0;
  }
  return findings;
}

void report_gaps(const Project& project, Report& report) {
  for (const ProjectUnit& unit : project) {
    for (const NotChecked& gap : unit.scan.gaps) {
      add_once(report.not_checked,
               {fmt::format("{} in {}", gap.what, display_path(unit.command.file)), gap.why});
    }
    if (unit.scan.fallback.empty() || report.environment.contains("plain_nvcc")) continue;
    report.environment["plain_nvcc"] = unit.scan.fallback;
    report.findings.push_back(
        {"plain-nvcc-fallback", Severity::note, unit.command.arguments[0],
         unit.scan.fallback + ", so whole nvcc calls were used: slower, and not cached"});
  }
}

std::vector<std::string> flags_for_probes(const ProjectUnit& unit) {
  std::vector<std::string> flags;
  for (const NvccOption& option : options_of(unit.command)) {
    if (option.name == "-ccbin" && contains(option.value, "/")) {
      flags.push_back("-ccbin=" + (fs::path(unit.command.directory) / option.value).string());
    } else if (option.name == "-ccbin" || option.name == "-std" || selects_architecture(option) ||
               option.name.ends_with("allow-unsupported-compiler")) {
      flags.insert(flags.end(), option.words.begin(), option.words.end());
    }
  }
  for (const std::string& flag : unit.flags) {
    if (changes_layouts(flag) || flag.starts_with("-D__CUDA_NO_")) {
      flags.push_back(flag.starts_with("-D") ? flag : "-Xcompiler=" + flag);
    }
  }
  return flags;
}

ProjectToolchain toolchain_of(const Project& project) {
  ProjectToolchain toolchain;
  for (const ProjectUnit& unit : project) {
    if (!unit.is_cuda || !find_program(unit.command.arguments[0])) continue;
    add_once(toolchain.nvccs, unit.command.arguments[0]);
    const std::vector<std::string> flags = flags_for_probes(unit);
    if (!flags.empty() && toolchain.flag_sets.size() < kMostProbedFlagSets)
      add_once(toolchain.flag_sets, flags);
  }
  return toolchain;
}

}  // namespace

ProjectToolchain check_project(const ProjectRequest& request, const CheckContext& context,
                               Report& report) {
  const Selection selection = select_entries(request);
  ProjectScanner scanner(context);
  // A shard cannot know which types cross in the others.
  const Project project =
      scanner.scan(checkable_entries(selection, report), selection.shard_count > 1);
  if (!selection.project_has_cuda) {
    report.not_checked.push_back({"the types that cross", "none of the files is compiled as CUDA"});
  }
  report_build_faults(project, scanner, report);
  report_layouts(request, project, scanner, report);
  std::ranges::move(build_findings(project), std::back_inserter(report.findings));
  std::ranges::move(check_macros(project, scanner), std::back_inserter(report.findings));
  std::ranges::move(hazard_findings(project), std::back_inserter(report.findings));
  report_gaps(project, report);
  report.summary.update(project_summary(project));
  if (selection.shard_count > 0) {
    report.sections["shard"] = {{"index", selection.shard_index},
                                {"count", selection.shard_count},
                                {"project", selection.project_digest}};
    report.sections["shard"].update(shard_facts(project));
  }
  return toolchain_of(project);
}

}  // namespace cuda_doctor
