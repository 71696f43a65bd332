#include <fmt/ranges.h>

#include <algorithm>

#include "cuda/architectures.h"
#include "probes/rules/cells.h"
#include "probes/rules/judge.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

bool launched(const ProbeCell& cell) {
  return cell.probe->kind == Probe::Kind::launch && cell.run &&
         cell.run->end == ProbeRun::End::passed;
}

bool any_launched(const TargetFacts& target) {
  return std::ranges::any_of(target.cells, launched);
}

// Errors that condemn the build. Others, such as a GPU that is full, say nothing about it.
std::optional<RuleId> rule_for_launch_error(const std::string& error) {
  if (error == "cudaErrorNoKernelImageForDevice" || error == "cudaErrorInvalidDeviceFunction") {
    return Rule::kNoKernelImage;
  }
  if (error == "cudaErrorUnsupportedPtxVersion") return Rule::kPtxTooNew;
  if (error == "cudaErrorInsufficientDriver") return Rule::kDriverTooOld;
  return std::nullopt;
}

Finding failed_launch_finding(const std::vector<TargetFacts>& targets, const TargetFacts& target,
                              const ProbeCell& cell, const Gpu& gpu, const CheckIntent& intent) {
  Finding finding{.rule = *rule_for_launch_error(cell.run->cuda_error),
                  .severity = intent.serious()};
  finding.subject = cell.own_archs ? shell_join(cell.flag_set->arch_flags) : target.arch;
  finding.message = fmt::format("Code that CUDA {} builds for {} does not run on this {} ({})",
                                target.toolkit.version, finding.subject, gpu.name, gpu.arch);
  finding.details = {cell.run->why};
  finding.evidence = {
      {"cuda_error", cell.run->cuda_error}, {"gpu", gpu.name}, {"gpu_arch", gpu.arch}};
  bool verified = false;
  for (const TargetFacts& other : targets) {
    if (other.toolkit.nvcc != target.toolkit.nvcc || !any_launched(other)) continue;
    verified = verified || other.arch == gpu.arch;
    // One architecture of several is meant for another GPU.
    if (!cell.own_archs) finding.severity = Severity::note;
  }
  if (std::ranges::count(target.toolkit.archs, gpu.arch) > 0) {
    finding.fixes = {
        {"Build for this GPU too", verified,
         fmt::format("-gencode arch={},code={}", arch_named(gpu.arch).virtual_name(), gpu.arch)}};
  } else {
    finding.fixes = {{fmt::format("Use a toolkit that can build for {}", gpu.arch)}};
  }
  attach_cell(finding, target, cell);
  return finding;
}

std::optional<Finding> silent_launch_note(const TargetFacts& target, const ProbeCell& cell,
                                          const Gpu& gpu) {
  Finding finding{
      .rule = Rule::kInvalidLaunchConfiguration, .severity = Severity::note, .subject = gpu.name};
  std::vector<std::string> silent;
  for (const auto& [name, value] : cell.run->limits) {
    finding.evidence["limits"][name] = value;
    finding.details.push_back(fmt::format("{:<22}{}", name, value));
  }
  for (const LaunchPastLimit& launch : cell.run->launches) {
    if (launch.kernel_ran || launch.after_synchronize != "cudaSuccess") continue;
    const Json limit = finding.evidence["limits"].value(launch.limit, Json());
    silent.push_back(fmt::format("{} {}", launch.limit, dump_json(limit)));
    finding.details.push_back(
        fmt::format("past {}: cudaDeviceSynchronize gives cudaSuccess, cudaGetLastError {}",
                    launch.limit, launch.last_error));
  }
  if (silent.empty()) return std::nullopt;
  finding.message =
      fmt::format("On this {}, a launch past a limit ({}) is skipped silently unless it is checked",
                  gpu.name, fmt::join(silent, ", "));
  const bool verified = std::ranges::all_of(cell.run->launches, [](const LaunchPastLimit& launch) {
    return launch.kernel_ran || launch.last_error != "cudaSuccess";
  });
  finding.fixes = {
      {"Check cudaGetLastError() after every launch, as with cuda_doctor/device_memory.cuh",
       verified, "CUDA_DOCTOR_CHECK(cudaGetLastError());"}};
  attach_cell(finding, target, cell);
  return finding;
}

void judge_layout_run(const TargetFacts& target, const ProbeCell& cell, Findings& findings) {
  bool any_seen = false;
  for (const CrossingType& type : cell.scan.types) {
    const SeenType* seen = seen_on_gpu(cell, type);
    if (seen == nullptr) continue;
    any_seen = true;
    Finding finding{.rule = Rule::kGpuContradictsCompiler, .subject = type.name};
    finding.details = contradictions(type, *seen);
    if (finding.details.empty()) continue;
    finding.message = fmt::format(
        "A running kernel lays {} out otherwise than was read from {}, so "
        "layouts checked without a GPU cannot be trusted here",
        type.name, describe_target(target));
    finding.evidence["differences"] = finding.details;
    finding.fixes = {
        {"Keep types of this shape away from kernels, and report this to cuda-doctor"}};
    attach_cell(finding, target, cell);
    findings.add_once(std::move(finding), target.toolkit.nvcc);
  }
  if (any_seen || cell.scan.types.empty()) return;
  findings.add_gap({fmt::format("probe {} on the GPU", cell.probe->name),
                    "it printed none of its types: declare them with CUDA_DOCTOR_LAYOUT"});
}

Finding wrong_result_finding(const TargetFacts& target, const ProbeCell& cell,
                             const CheckIntent& intent) {
  Finding finding{
      .rule = Rule::kProbeFailed, .severity = intent.serious(), .subject = cell.probe->name};
  finding.message = fmt::format("Probe {} ({}) compiles and then fails on the GPU",
                                cell.probe->name, cell.probe->summary);
  finding.details = {cell.run->why};
  finding.evidence["run"] = cell.run->why;
  finding.fixes = {{"Build the probe by hand and run it under compute-sanitizer"}};
  attach_cell(finding, target, cell);
  return finding;
}

}  // namespace

void judge_gpu_runs(const std::vector<TargetFacts>& targets, const Machine& machine,
                    const CheckIntent& intent, Findings& findings) {
  if (machine.driver.gpus.empty()) return;
  const Gpu& gpu = machine.driver.gpus.front();
  for (const TargetFacts& target : targets) {
    for (const ProbeCell& cell : target.cells) {
      if (!cell.run) continue;
      const ProbeRun& run = *cell.run;
      const Probe::Kind kind = cell.probe->kind;
      if (kind == Probe::Kind::launch && rule_for_launch_error(run.cuda_error)) {
        findings.add_once(failed_launch_finding(targets, target, cell, gpu, intent),
                          target.toolkit.nvcc);
      } else if (run.end == ProbeRun::End::fault || run.end == ProbeRun::End::cuda_error) {
        const bool batched = cell.probe->built_in && kind == Probe::Kind::layout;
        findings.add_gap({fmt::format("{} on the GPU ({})",
                                      batched ? "the layout probes" : "probe " + cell.probe->name,
                                      describe_flags(*cell.flag_set)),
                          run.why});
      } else if (kind == Probe::Kind::layout) {
        judge_layout_run(target, cell, findings);
      } else if (run.end == ProbeRun::End::failed) {
        findings.add_once(wrong_result_finding(target, cell, intent), target.toolkit.nvcc);
      } else if (std::optional<Finding> note = silent_launch_note(target, cell, gpu)) {
        findings.add_once(std::move(*note));
      }
    }
  }
  if (intent.gpu == GpuMode::require && intent.compiled &&
      std::ranges::none_of(targets, any_launched)) {
    findings.add_gap({"running on a GPU", "no program that was built runs on the " + gpu.name});
  }
}

}  // namespace cuda_doctor
