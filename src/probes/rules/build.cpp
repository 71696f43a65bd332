#include "probes/rules/build.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "cuda/architectures.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

bool lists_arch(const TargetFacts& target) {
  const std::string number = Arch{arch_named(target.arch).sm}.real_name();
  return target.toolkit.archs.empty() || std::ranges::count(target.toolkit.archs, number) > 0;
}

RuleId rule_for_failed_build(const TargetFacts& target) {
  if (target.compiler.path.empty()) return Rule::kHostCompilerNotFound;
  if (target.refusal.cause) return target.refusal.cause->rule;
  if (target.other_compiler) return Rule::kUnsupportedHostCompiler;
  return lists_arch(target) ? Rule::kToolchainBroken : Rule::kUnsupportedGpuArch;
}

void describe_failed_build(const TargetFacts& target, Finding& finding) {
  const std::string cuda = "CUDA " + target.toolkit.version;
  const HostCompiler& compiler = target.compiler;
  finding.subject = compiler.name;
  if (finding.rule == Rule::kHostCompilerNotFound) {
    finding.message = fmt::format("{} cannot run its host C++ compiler, {}", cuda, compiler.name);
  } else if (finding.rule == Rule::kUnsupportedHostCompiler) {
    finding.message =
        fmt::format("{} cannot compile with {} ({})", cuda, compiler.name, compiler.path);
  } else if (finding.rule == Rule::kUnsupportedGpuArch) {
    finding.subject = target.arch;
    finding.message = fmt::format("{} cannot build for {}", cuda, target.arch);
    finding.evidence["supported"] = target.toolkit.archs;
    finding.details.push_back(
        fmt::format("it builds for {}", fmt::join(target.toolkit.archs, " ")));
  } else if (finding.rule == Rule::kGlibcHeaderClash) {
    finding.subject = "glibc " + compiler.glibc;
    finding.message =
        fmt::format("The headers of {} clash with those of {}", cuda, finding.subject);
  } else {
    finding.subject = target.toolkit.nvcc;
    finding.message = describe_target(target) + " cannot build a minimal program";
  }
}

std::vector<Fix> fixes_for_failed_build(const TargetFacts& target) {
  std::vector<Fix> fixes;
  if (const auto& compiler = target.other_compiler) {
    fixes.push_back({fmt::format("Use {} ({}) as the host compiler; in CMake, set "
                                 "CMAKE_CUDA_HOST_COMPILER to it",
                                 compiler->name, compiler->path),
                     true, shell_join({"-ccbin", compiler->path})});
  }
  if (const auto& toolkit = target.other_toolkit) {
    fixes.push_back({fmt::format("Use {} ({}); in CMake, set CMAKE_CUDA_COMPILER to it",
                                 toolkit->name, toolkit->path),
                     true});
  }
  if (!fixes.empty()) return fixes;
  if (target.refusal.cause) fixes = target.refusal.cause->fixes;
  if (!fixes.empty()) return fixes;
  if (target.compiler.path.empty()) return {{"Install g++, or name a compiler with -ccbin"}};
  if (!lists_arch(target)) return {{"Build for this architecture with a toolkit that has it"}};
  return {{"Mend what the compiler's first error names, or install the toolkit again"}};
}

Finding failed_build_finding(const TargetFacts& target) {
  Finding finding{.rule = rule_for_failed_build(target)};
  finding.details = {target.refusal.first_error};
  finding.evidence["first_error"] = target.refusal.first_error;
  describe_failed_build(target, finding);
  finding.fixes = fixes_for_failed_build(target);
  attach_target(finding, target);
  return finding;
}

}  // namespace

void judge_builds(const std::vector<TargetFacts>& targets, const CheckIntent& intent,
                  Findings& findings) {
  for (const TargetFacts& target : targets) {
    if (target.build.outcome == UnitScan::Outcome::fault) {
      findings.add_gap({describe_target(target), target.build.why});
    }
    if (target.build.outcome != UnitScan::Outcome::rejected) continue;
    Finding finding = failed_build_finding(target);
    if (target.builds_with_user_flags) {
      finding.severity = Severity::note;
      finding.message += ", except under your flags";
    } else {
      // A project may link in a way of its own.
      if (finding.rule == Rule::kMissingLibrary) finding.severity = intent.serious();
      findings.add_gap({"the probes on " + describe_target(target), "no program builds"});
    }
    findings.add_once(std::move(finding), target.toolkit.nvcc);
  }
}

}  // namespace cuda_doctor
