#include "project/gather/code_trials.h"

#include <algorithm>

#include "toolchain/clang_steps.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::size_t kMostCodeTrials = 8;

bool flags_cure(const CodeFinding& found, ProjectScanner& scanner) {
  Project changed;
  for (const ProjectUnit* unit : found.units) {
    ProjectUnit& copy = changed.emplace_back(*unit);
    if (!unit->is_cuda) continue;
    Invocation invocation = unit->invocation();
    if (found.flags_replace_architectures) invocation.remove(kArchitecture);
    // -dw and -rdc=false would contradict it.
    invocation.remove([&](const Option& option) {
      return found.flags[0].starts_with("-rdc") && (option.name == "-dw" || option.name == "-rdc");
    });
    Words flags = found.flags;
    if (!unit->through_nvcc) std::ranges::transform(flags, flags.begin(), clang_flag_for);
    copy.scan = scanner.rescan(*unit, invocation.arguments(flags), ScanDepth::layouts,
                               {.layouts = false, .definitions = false});
    if (!copy.compiled()) return false;
  }
  const auto remains = [&](const CodeFinding& other) {
    return other.finding.subject == found.finding.subject;
  };
  return std::ranges::none_of(code_findings(changed, Extent::some_files), remains) &&
         std::ranges::none_of(link_findings(changed, Extent::some_files), remains);
}

void reword_for_clang(CodeFinding& found) {
  const std::string& flag = found.flags[0];
  const std::string own = clang_flag_for(flag);

  found.finding.message = replace_all(found.finding.message, flag, own);
  found.finding.fixes[0].code = own;
}

}  // namespace

void report_code_findings(std::vector<CodeFinding> found, ProjectScanner& scanner,
                          Findings& findings) {
  std::size_t tried = 0;
  for (CodeFinding& each : found) {
    std::vector<Fix>& fixes = each.finding.fixes;
    if (!each.flags.empty() && ++tried <= kMostCodeTrials) {
      fixes[0].verified = flags_cure(each, scanner);
      // That flag was a guess at the callee. The others stay right where more is missing.
      if (!fixes[0].verified && each.finding.rule == Rule::kHostFunctionInDeviceCode)
        fixes.erase(fixes.begin());
    }
    if (!each.flags.empty() && !each.units[0]->through_nvcc) reword_for_clang(each);
    // An architecture that the build names is one that it is meant to keep.
    if (each.flags_replace_architectures && each.units[0]->invocation().has(kArchitecture))
      std::swap(fixes[0], fixes[1]);
    findings.add(std::move(each.finding));
  }
}

}  // namespace cuda_doctor
