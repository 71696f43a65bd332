#include "probes/rules/judge.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "probes/rules/cells.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// The launch probe holds nothing special, so if only the user's flags stop it, they are the cause.
bool flags_are_refused(const TargetFacts& target, const FlagSet& set) {
  return set.from_user && std::ranges::any_of(target.cells, [&](const ProbeCell& cell) {
           return cell.flag_set == &set && cell.probe->kind == Probe::Kind::launch &&
                  cell.scan.outcome == UnitScan::Outcome::rejected;
         });
}

void judge_refused_flags(const TargetFacts& target, const ProbeCell& cell,
                         const CheckIntent& intent, Findings& findings) {
  const std::string flags = describe_flags(*cell.flag_set);
  findings.add_gap({"the probes under " + flags, cell.refusal.first_error});
  // Compiling the sources has shown whether their flags work for them.
  if (intent.has_sources) return;
  Finding finding{.rule = Rule::kFlagsRejected, .subject = flags};
  finding.message = fmt::format("CUDA {} cannot compile a minimal program with {}",
                                target.toolkit.version, flags);
  finding.details = {cell.refusal.first_error};
  finding.evidence["first_error"] = cell.refusal.first_error;
  finding.fixes = {
      {"Correct or drop the flag that the error names: the same program builds without your "
       "flags"}};
  if (const std::optional<Finding>& cause = cell.refusal.cause) {
    finding.rule = cause->rule;
    if (!cause->fixes.empty()) finding.fixes = cause->fixes;
  }
  attach_cell(finding, target, cell);
  findings.add_once(std::move(finding), target.toolkit.nvcc);
}

Finding ineffective_flag_finding(const TargetFacts& target, const MacroTrial& trial) {
  const std::string given = "-D" + trial.given;
  const std::string meant = "-D" + trial.meant;
  Finding finding{.rule = Rule::kIneffectiveFlag, .severity = Severity::warning, .subject = given};
  finding.message = fmt::format("{} does nothing: CUDA's headers read only {}", given, trial.meant);
  finding.details = {
      "cuda_fp16.h and cuda_bf16.h preprocess to the same text with and without it."};
  finding.evidence["meant"] = meant;
  finding.fixes = {{fmt::format("Write {} in its place", meant), true, meant}};
  attach_target(finding, target, {given});
  return finding;
}

// The rejection that the probe is there to show, with the flags that avoid it.
void judge_expected_rejections(const TargetFacts& target, std::span<const ProbeCell> row,
                               Findings& findings) {
  const auto rejected = std::ranges::find_if(row, is_expected_rejection);
  if (rejected == row.end()) return;
  const Probe& probe = *rejected->probe;
  Finding finding{
      .rule = probe.rejection.rule, .severity = probe.rejection.severity, .subject = probe.name};
  finding.message = fmt::format("{} does not compile with {}", probe.summary,
                                describe_flags(*rejected->flag_set));
  finding.evidence = {{"fails_with", Json::array()}, {"compiles_with", Json::array()}};
  for (const ProbeCell& cell : row) {
    if (!compiled(cell) && !is_expected_rejection(cell)) continue;
    finding.evidence[compiled(cell) ? "compiles_with" : "fails_with"].push_back(
        cell.flag_set->flags);
    finding.details.push_back(fmt::format("{:<9}{}", compiled(cell) ? "compiles" : "fails",
                                          describe_flags(*cell.flag_set)));
  }
  finding.evidence["first_error"] = first_error_of(*rejected);
  finding.details.insert(finding.details.begin(), first_error_of(*rejected));
  if (const auto works = std::ranges::find_if(row, compiled); works != row.end()) {
    finding.fixes.push_back({"Compile it with " + describe_flags(*works->flag_set), true,
                             shell_join(works->flag_set->flags)});
  }
  if (!probe.rejection.fix.empty()) finding.fixes.push_back({probe.rejection.fix});
  attach_cell(finding, target, *rejected);
  findings.add_once(std::move(finding), target.toolkit.nvcc);
}

// A user's probe that foresees no rejection claims that it compiles.
Finding rejected_user_probe_finding(const TargetFacts& target, const ProbeCell& cell) {
  const Probe& probe = *cell.probe;
  Finding finding{.rule = Rule::kProbeFailed, .severity = Severity::warning, .subject = probe.name};
  finding.message = fmt::format("Probe {} ({}) does not compile with {}", probe.name, probe.summary,
                                describe_flags(*cell.flag_set));
  finding.details = {cell.refusal.first_error};
  finding.evidence["first_error"] = cell.refusal.first_error;
  if (cell.refusal.cause) finding.fixes = cell.refusal.cause->fixes;
  finding.fixes.push_back(
      {"If the probe is there to show this error, describe it under [rejection] in probe.toml"});
  attach_cell(finding, target, cell);
  return finding;
}

void judge_cell(const TargetFacts& target, const ProbeCell& cell, const CheckIntent& intent,
                Findings& findings) {
  const Probe& probe = *cell.probe;
  // The built-in layout probes are compiled as one, so they fail as one.
  const bool batched = probe.built_in && probe.kind == Probe::Kind::layout;
  const auto gap = [&](bool shared, const std::string& why) {
    findings.add_gap(
        {fmt::format("{} on {} ({})", shared ? "the layout probes" : "probe " + probe.name,
                     describe_target(target), describe_flags(*cell.flag_set)),
         why});
  };
  if (cell.scan.outcome == UnitScan::Outcome::fault) return gap(batched, cell.scan.why);
  if (compiled(cell)) {
    for (const NotChecked& inner : cell.scan.gaps) gap(batched, inner.what + ": " + inner.why);
    if (probe.kind == Probe::Kind::layout && cell.scan.types.empty() && cell.scan.gaps.empty())
      gap(false, "none of its types reaches a kernel");
  } else if (flags_are_refused(target, *cell.flag_set)) {
    if (probe.kind == Probe::Kind::launch) judge_refused_flags(target, cell, intent, findings);
  } else if (!is_expected_rejection(cell)) {
    if (!probe.built_in)
      findings.add_once(rejected_user_probe_finding(target, cell), target.toolkit.nvcc);
    // Toolkits before 12.0 have no C++20.
    const bool unknown_standard = contains(cell.scan.output, "is not defined for option 'std'");
    if (unknown_standard && !cell.flag_set->from_user) return;
    if (probe.built_in || probe.kind == Probe::Kind::layout) gap(false, cell.refusal.first_error);
  }
}

}  // namespace

void judge_probes(const std::vector<TargetFacts>& targets, const Machine& machine,
                  const CheckIntent& intent, Findings& findings) {
  judge_gpu_runs(targets, machine, intent, findings);
  for (const TargetFacts& target : targets) {
    for (const MacroTrial& trial : target.macro_trials) {
      if (!trial.given_has_effect && trial.meant_has_effect)
        findings.add_once(ineffective_flag_finding(target, trial));
    }
    for (auto first = target.cells.begin(); first != target.cells.end();) {
      const auto end = std::find_if(first, target.cells.end(), [&](const ProbeCell& cell) {
        return cell.probe != first->probe;
      });
      const std::span<const ProbeCell> row(first, end);
      for (const ProbeCell& cell : row) judge_cell(target, cell, intent, findings);
      judge_expected_rejections(target, row, findings);
      judge_layout_row(target, row, machine, intent, findings);
      first = end;
    }
  }
}

}  // namespace cuda_doctor
