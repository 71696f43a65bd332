#include "probes/gather/target.h"

#include <algorithm>

#include "exec/jobs.h"
#include "logs/diagnose.h"
#include "probes/gather/program_output.h"
#include "probes/gather/trials.h"
#include "probes/rules/cells.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

Refusal refusal_in(const UnitScan& scan) {
  if (scan.outcome != UnitScan::Outcome::rejected) return {};
  OutputDiagnosis diagnosis = diagnose_output(scan.output);
  if (diagnosis.first_error.empty()) {
    const std::string_view output = trim(scan.output);
    diagnosis.first_error = output.substr(0, output.find('\n'));
  }
  return {abbreviate(diagnosis.first_error, 400), std::move(diagnosis.cause)};
}

// One at a time, as a GPU may admit only one process. The launch probe goes first: if a plain
// kernel does not run, no other will.
std::vector<std::optional<ProbeRun>> run_programs(const std::vector<ProbeBuild>& builds,
                                                  const Probe& launch, Workbench& bench) {
  std::vector<std::size_t> order;
  std::vector<std::optional<ProbeRun>> runs(builds.size());
  for (std::size_t i = 0; i < builds.size(); ++i) {
    if (!builds[i].program.empty()) order.push_back(i);
    if (!builds[i].why_no_program.empty()) runs[i] = ProbeRun{.why = builds[i].why_no_program};
  }
  const auto is_launch = [&](std::size_t i) { return builds[i].probes.front() == launch.name; };
  std::stable_partition(order.begin(), order.end(), is_launch);
  bool launches = true;
  run_jobs(order.size(), 1, "on the GPU", [&](std::size_t turn) {
    const std::size_t i = order[turn];
    if (!launches && !builds[i].own_archs) return;
    runs[i] = read_probe_run(bench.run_program(builds[i].program));
    if (turn == 0) launches = runs[i]->end == ProbeRun::End::passed;
  });
  return runs;
}

ProbeCell cell_of(const Probe& probe, const FlagSet& set, const ProbeBuild& build) {
  ProbeCell cell{.probe = &probe, .flag_set = &set, .own_archs = build.own_archs};
  const UnitScan& scan = build.scan;
  cell.scan = {.outcome = scan.outcome, .output = scan.output, .why = scan.why, .gaps = scan.gaps};
  std::ranges::copy_if(
      scan.types, std::back_inserter(cell.scan.types),
      [&](const CrossingType& type) { return Workbench::is_file_of(probe, type.location.file); });
  // Reading the catalogue costs more than the whole of a cached run.
  if (!is_expected_rejection(cell)) cell.refusal = refusal_in(scan);
  return cell;
}

}  // namespace

TargetFacts probe_target(const Toolkit& toolkit, const ProbeTarget& target, const MatrixPlan& plan,
                         const std::vector<Toolkit>& all_toolkits, Workbench& bench) {
  const CompiledMatrix matrix = compile_matrix(toolkit, target, plan, bench);
  TargetFacts facts{.toolkit = toolkit,
                    .compiler = matrix.compiler,
                    .arch = target.arch,
                    .build = matrix.build,
                    .refusal = refusal_in(matrix.build),
                    .builds_with_user_flags = matrix.builds_with_user_flags,
                    .culprits = matrix.culprits,
                    .macro_trials = matrix.macro_trials};
  const Probe& launch = launch_probe(plan.probes);
  if (facts.build.outcome == UnitScan::Outcome::rejected) {
    find_remedies(facts, all_toolkits, launch, bench);
  }
  const std::vector<std::optional<ProbeRun>> runs = run_programs(matrix.builds, launch, bench);
  for (std::size_t i = 0; i < matrix.builds.size(); ++i) {
    const ProbeBuild& build = matrix.builds[i];
    const FlagSet& set = *std::ranges::find(plan.flag_sets, build.flag_set, &FlagSet::name);
    for (const Probe* probe : probes_of(build, plan.probes)) {
      facts.cells.push_back(cell_of(*probe, set, build));
      facts.cells.back().run = runs[i];
    }
  }
  std::ranges::sort(facts.cells, {},
                    [](const ProbeCell& cell) { return std::pair(cell.probe, cell.flag_set); });
  return facts;
}

}  // namespace cuda_doctor
