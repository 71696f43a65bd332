#include "project/gather/build_faults.h"

#include <fmt/format.h>

#include <algorithm>

#include "exec/jobs.h"
#include "project/gather/breaks.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::size_t kPlacesShown = 10;

bool is_cuda_given_to_host(const DatabaseEntry& entry) {
  return entry.compiler == Compiler::host && entry.language == Language::cuda &&
         entry.problem.empty();
}

Finding cuda_given_to_host_finding(const DatabaseEntry& entry) {
  Finding finding{Rule::kCuCompiledAsHost, Severity::error, display_path(entry.command.file)};
  finding.message =
      fmt::format("{} is handed to {}, which cannot compile CUDA and takes it for a linker script",
                  finding.subject, fs::path(entry.command.arguments[0]).filename().string());
  finding.location = {finding.subject};
  finding.evidence["command"] = {{"directory", entry.command.directory},
                                 {"arguments", entry.command.arguments}};
  finding.fixes = {{"Compile it with nvcc. In CMake, enable the CUDA language.", false,
                    "enable_language(CUDA)"}};
  return finding;
}

// One finding for each fault, with its places in every file.
class BreakList {
 public:
  void add(Break found, const ProjectUnit& unit) {
    const std::string file = display_path(unit.command.file);
    const auto shown = [&](const Location& place) {
      return Location{display_path(normal_path(fs::path(unit.command.directory) / place.file)),
                      place.line};
    };
    Finding& finding = found.finding;
    const auto [entry, is_new] =
        positions_.try_emplace({finding.rule, finding.subject}, breaks_.size());
    if (is_new) {
      finding.location = finding.location ? shown(*finding.location) : Location{file};
      finding.evidence["command"] = {{"directory", unit.command.directory},
                                     {"arguments", unit.command.arguments}};
      breaks_.push_back({std::move(finding)});
    }
    Break& known = breaks_[entry->second];
    known.finding.evidence["files"].push_back(file);
    for (const Location& place : found.places) known.places.insert(shown(place));
  }

  void report(Findings& findings) {
    for (auto& [finding, places] : breaks_) {
      std::vector<std::string> others;
      for (const Location& place : places) {
        finding.evidence["places"].push_back(place);
        if (place != finding.location)
          others.push_back(fmt::format("{}:{}", place.file, place.line));
      }
      if (!others.empty()) finding.details.push_back("also at " + list_some(others, kPlacesShown));
      findings.add(std::move(finding));
    }
  }

 private:
  std::vector<Break> breaks_;
  std::map<std::pair<RuleId, std::string>, std::size_t> positions_;
};

struct Examined {
  std::string fault;  // why nothing is known
  Breaks breaks;
};

// A host file has so far only been preprocessed, unless it may define a type that crosses.
Examined examine_unit(const ProjectUnit& unit, bool must_compile, const CheckContext& context) {
  ProjectScanner scanner(context);
  const UnitScan& scan =
      must_compile && unit.compiled() ? scanner.rescan(unit, unit.command.arguments) : unit.scan;
  if (scan.outcome == UnitScan::Outcome::fault) return {.fault = scan.why};
  if (scan.outcome == UnitScan::Outcome::compiled) return {};
  return {.breaks = find_breaks(unit, scan.output, context)};
}

std::vector<std::string> reasons_for_gaps(const Examined& examined) {
  const Breaks& breaks = examined.breaks;
  const auto quoted = [](const std::string& error) { return abbreviate(trim(error), 400); };
  std::vector<std::string> reasons;
  if (!examined.fault.empty()) reasons.push_back(examined.fault);
  if (!breaks.awaited_header.empty()) {
    reasons.push_back(fmt::format(
        "it includes {}, which does not exist; if the build generates it, check after that step",
        breaks.awaited_header));
  }
  if (!breaks.first_error.empty())
    reasons.push_back("it does not compile: " + quoted(breaks.first_error));
  if (!breaks.known.empty() && !breaks.later_error.empty()) {
    reasons.push_back("no rule knows a further error: " + quoted(breaks.later_error));
  }
  return reasons;
}

}  // namespace

std::vector<DatabaseEntry> checkable_entries(const std::vector<DatabaseEntry>& entries,
                                             const ProjectScanner& scanner, Findings& findings) {
  std::vector<DatabaseEntry> checkable;
  for (const DatabaseEntry& entry : entries) {
    std::string problem = entry.problem;
    if (is_cuda_given_to_host(entry)) {
      findings.add(cuda_given_to_host_finding(entry));
      problem = "it is not compiled as CUDA";
    } else if (problem.empty() && !scanner.knows(entry.command) &&
               !fs::exists(entry.command.file)) {
      problem = "it does not exist; if the build generates it, check after that step";
    }
    if (problem.empty()) {
      checkable.push_back(entry);
    } else {
      findings.add_gap({display_path(entry.command.file), problem});
    }
  }
  return checkable;
}

void report_build_faults(const Project& project, const std::set<std::string>& host_files,
                         const CheckContext& context, Findings& findings) {
  std::vector<Examined> examined(project.size());
  run_jobs(project.size(), context.jobs, "errors", [&](std::size_t index) {
    const ProjectUnit& unit = project[index];
    examined[index] = examine_unit(unit, host_files.contains(unit.command.file), context);
  });
  BreakList breaks;
  for (std::size_t index = 0; index < project.size(); ++index) {
    const ProjectUnit& unit = project[index];
    for (const std::string& why : reasons_for_gaps(examined[index])) {
      findings.add_gap({display_path(unit.command.file), why});
    }
    for (Break& found : examined[index].breaks.known) breaks.add(std::move(found), unit);
  }
  breaks.report(findings);
}

}  // namespace cuda_doctor
