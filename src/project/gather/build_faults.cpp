#include "project/gather/build_faults.h"

#include <fmt/format.h>

#include <algorithm>

#include "logs/diagnose.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::string_view kNoOperatorsAtAll =
    "-D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF2_OPERATORS__ "
    "-D__CUDA_NO_BFLOAT16_OPERATORS__ -D__CUDA_NO_BFLOAT162_OPERATORS__";

// For each rule, sets of flags to try in turn until the file compiles.
std::vector<std::string_view> candidate_flags(RuleId rule) {
  static const std::map<RuleId, std::vector<std::string_view>> kCandidates = {
      {Rule::kHalfOperatorAmbiguity,
       {"-DCUDA_NO_HALF_OPERATORS", "-D__CUDA_NO_HALF_OPERATORS__",
        "-D__CUDA_NO_BFLOAT16_OPERATORS__", "-D__CUDA_NO_HALF2_OPERATORS__",
        "-D__CUDA_NO_HALF_OPERATORS__ -D__CUDA_NO_HALF2_OPERATORS__", kNoOperatorsAtAll}},
      {Rule::kHalfOperatorMissing,
       {"-U__CUDA_NO_HALF_OPERATORS__", "-U__CUDA_NO_HALF_CONVERSIONS__",
        "-U__CUDA_NO_HALF_OPERATORS__ -U__CUDA_NO_HALF_CONVERSIONS__ -U__CUDA_NO_HALF2_OPERATORS__ "
        "-U__CUDA_NO_BFLOAT16_CONVERSIONS__ -U__CUDA_NO_BFLOAT16_OPERATORS__"}},
      {Rule::kNvccFeatureFlagMissing,
       {"--extended-lambda", "--expt-relaxed-constexpr",
        "--extended-lambda --expt-relaxed-constexpr"}},
      {Rule::kCxxStandardTooOld, {"-std=c++17", "-std=c++20"}},
      {Rule::kRdcMissing, {"-rdc=true"}},
  };
  const auto found = kCandidates.find(rule);
  return found == kCandidates.end() ? std::vector<std::string_view>() : found->second;
}

void try_candidate_flags(const ProjectUnit& unit, ProjectScanner& scanner, Finding& finding) {
  for (const std::string_view candidate : candidate_flags(finding.rule)) {
    const std::string flags(candidate);
    const UnitScan& scan =
        scanner.rescan(unit, arguments_with(unit, split(flags, ' ')), ScanDepth::compiles);
    if (scan.outcome == UnitScan::Outcome::fault) return;
    const bool works = scan.outcome == UnitScan::Outcome::compiled;
    finding.evidence["tried"].push_back({{"flags", split(flags, ' ')}, {"compiled", works}});
    finding.details.push_back(
        fmt::format("tried {}: {}", flags, works ? "compiles" : "still fails"));
    if (!works) continue;
    std::erase_if(finding.fixes, [&](const Fix& fix) { return fix.code == flags; });
    finding.fixes.insert(finding.fixes.begin(),
                         {fmt::format("Compile with {}.", flags), true, flags});
    return;
  }
}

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

void report_build_faults(const Project& project, ProjectScanner& scanner, Findings& findings) {
  std::vector<Finding> causes;
  std::map<std::pair<RuleId, std::string>, std::size_t> reported;
  for (const ProjectUnit& unit : project) {
    const std::string file = display_path(unit.command.file);
    if (unit.scan.outcome == UnitScan::Outcome::fault) findings.add_gap({file, unit.scan.why});
    if (unit.scan.outcome != UnitScan::Outcome::rejected) continue;

    OutputDiagnosis diagnosis = diagnose_output(unit.scan.output);
    if (diagnosis.header_may_be_generated) {
      findings.add_gap(
          {file, fmt::format("it includes {}, which does not exist; if the build generates it, "
                             "check after that step",
                             diagnosis.cause->subject)});
      continue;
    }
    const std::string& error =
        diagnosis.first_error.empty() ? unit.scan.output : diagnosis.first_error;
    findings.add_gap({file, "it does not compile: " + abbreviate(trim(error), 400)});
    if (!diagnosis.cause) continue;

    Finding& cause = *diagnosis.cause;
    const auto [known, is_new] = reported.try_emplace({cause.rule, cause.subject}, causes.size());
    if (is_new) {
      cause.location = {cause.location
                            ? display_path(fs::path(unit.command.directory) / cause.location->file)
                            : file,
                        cause.location ? cause.location->line : 0};
      cause.evidence["command"] = {{"directory", unit.command.directory},
                                   {"arguments", unit.command.arguments}};
      try_candidate_flags(unit, scanner, cause);
      causes.push_back(std::move(cause));
    }
    causes[known->second].evidence["files"].push_back(file);
  }
  for (Finding& cause : causes) findings.add(std::move(cause));
}

}  // namespace cuda_doctor
