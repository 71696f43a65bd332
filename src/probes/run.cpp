#include "probes/run.h"

#include <algorithm>
#include <span>

#include "probes/gather/environment.h"
#include "probes/gather/survey.h"
#include "probes/gather/windows_layouts.h"
#include "probes/rules/build.h"
#include "probes/rules/judge.h"
#include "probes/rules/machine.h"
#include "probes/rules/matrix_report.h"

namespace cuda_doctor {
namespace {

struct Probed {
  std::vector<TargetFacts> targets;
  WindowsLayouts windows;
};

Probed run_probes(const ProbePlan& plan, const Machine& machine, bool only_build, Workbench& bench,
                  Findings& findings) {
  Probed probed;
  try {
    for (const Toolkit& toolkit : std::span(machine.toolkits).first(machine.chosen)) {
      if (toolkit.version.empty()) {
        findings.add_gap({"the toolkit of " + toolkit.nvcc, toolkit.why_unusable});
      } else {
        std::ranges::move(probe_toolkit(toolkit, machine, plan, only_build, bench),
                          std::back_inserter(probed.targets));
      }
    }
    const auto has_cells = [](const TargetFacts& target) { return !target.cells.empty(); };
    if (!only_build && std::ranges::any_of(probed.targets, has_cells)) {
      probed.windows = lay_out_for_windows(plan.probes, bench);
    }
  } catch (const std::runtime_error& error) {
    findings.add_gap({"the probes", error.what()});
  }
  return probed;
}

}  // namespace

Report check_toolchain(const ToolchainRequest& request, const CheckContext& context,
                       Findings of_sources) {
  const ProbePlan plan = plan_probes(request);
  Workbench bench(context, request.time_limit);
  const Machine machine = survey_machine(request, bench);
  Findings findings;
  const auto [targets, windows] =
      request.compiles() ? run_probes(plan, machine, request.no_probes, bench, findings) : Probed();

  const CheckIntent intent{.has_sources = request.has_sources,
                           .named_toolkit = !request.nvccs.empty(),
                           .gpu = request.gpu,
                           .compiled = request.compiles()};
  judge_builds(targets, intent, findings);
  judge_machine(machine, intent, findings);
  judge_probes(targets, machine, intent, findings);
  judge_windows_layouts(windows.types, findings);
  for (const NotChecked& gap : windows.gaps) findings.add_gap(gap);

  of_sources.append(findings);
  Report report = report_of("check", of_sources);
  if (!request.no_probes) add_matrix(targets, plan.flag_sets, report);
  report.environment = describe_environment(machine, targets);
  if (!windows.clang.empty()) report.environment.msvc_layouts_by = windows.clang;
  return report;
}

}  // namespace cuda_doctor
