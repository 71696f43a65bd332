#include <doctest/doctest.h>

#include "probes/rules/judge.h"
#include "probes/rules/matrix_report.h"

// Mostly what a machine without a GPU cannot show end to end.
namespace cuda_doctor::probe_rules_test {

struct OnAnH100 {
  Probe launch{.name = "launch", .kind = Probe::Kind::launch, .built_in = true};
  Probe layout{.name = "pair", .kind = Probe::Kind::layout, .built_in = true};
  std::vector<FlagSet> sets = {
      {.name = "default"}, {.name = "yours", .flags = {"-x"}, .usable = {"-x"}, .from_user = true}};
  Machine machine{.driver = {.gpus = {{"H100", "sm_90"}}}};
  CheckIntent intent;
  std::vector<TargetFacts> targets;

  void add_target(const std::string& arch, const ProbeRun& run) {
    targets.push_back({.toolkit = {.archs = {"sm_90", "sm_100"}}, .arch = arch});
    targets.back().cells.push_back({&launch, sets.data(), {UnitScan::Outcome::compiled}});
    targets.back().cells.back().run = run;
  }

  // `value` is at bit 64 on the host; `read` and `seen` are its place on the device.
  void add_layout(std::size_t set, std::int64_t read, std::int64_t seen) {
    CrossingType type{.name = "Pair<int, 2>", .differs = read != 64};
    type.host = {16, 8, {{"value", "int", 64, 32}}};
    type.device = {16, 8, {{"value", "int", read, 32}}};
    ProbeCell cell{&layout, &sets[set], {.outcome = UnitScan::Outcome::compiled, .types = {type}}};
    cell.run = {.end = ProbeRun::End::passed,
                .types = {{"Pair<int,2>", 16, 16, {{"value", 64, seen}}}}};
    targets.back().cells.push_back(cell);
  }

  Report judged() const {
    Findings findings;
    judge_probes(targets, machine, intent, findings);
    Report report = report_of("check", findings);
    add_matrix(targets, sets, report);
    return report;
  }
};

const ProbeRun kPassed{.end = ProbeRun::End::passed};
const ProbeRun kNoImage{.end = ProbeRun::End::cuda_error,
                        .cuda_error = "cudaErrorNoKernelImageForDevice"};

TEST_CASE_FIXTURE(OnAnH100, "a mismatch that the GPU confirms is a note, measured there") {
  add_target("sm_90", kPassed);
  add_layout(0, 32, 32);
  add_layout(1, 32, 32);
  const Report report = judged();
  REQUIRE(report.findings.size() == 1);
  CHECK(report.findings[0].severity == Severity::note);
  CHECK(report.findings[0].evidence["measured_on"] == "gpu");
  CHECK(report.probes[1]["measured_on"] == "gpu");
  CHECK(report.tables.at(0).rows.at(1).at(1) == "differs*");
}

TEST_CASE_FIXTURE(OnAnH100, "a mismatch under the user's flags alone weighs less with sources") {
  add_target("sm_90", kPassed);
  add_layout(0, 64, 64);
  add_layout(1, 32, 32);
  CHECK(judged().findings.at(0).severity == Severity::error);
  intent.has_sources = true;
  CHECK(judged().findings.at(0).severity == Severity::warning);
}

TEST_CASE_FIXTURE(OnAnH100, "a kernel that contradicts the compiler is an error") {
  add_target("sm_90", kPassed);
  add_layout(0, 64, 32);
  const Report report = judged();
  CHECK(report.findings.at(0).rule == Rule::kGpuContradictsCompiler);
  CHECK(report.findings.at(0).severity == Severity::error);
  CHECK(report.probes[1]["types"][0]["device"]["offsets"]["value"] == 4);
}

TEST_CASE_FIXTURE(OnAnH100, "code that does not run is an error unless another architecture does") {
  add_target("sm_100", kNoImage);
  CHECK(judged().findings.at(0).rule == Rule::kNoKernelImage);
  CHECK(judged().findings.at(0).severity == Severity::error);
  CHECK_FALSE(judged().findings.at(0).fixes.at(0).verified);
  add_target("sm_90", kPassed);
  CHECK(judged().findings.at(0).severity == Severity::note);
  CHECK(judged().findings.at(0).fixes.at(0).verified);
}

TEST_CASE_FIXTURE(OnAnH100, "a GPU that is full is a gap and not a finding") {
  add_target("sm_90",
             {.end = ProbeRun::End::cuda_error, .cuda_error = "cudaErrorMemoryAllocation"});
  CHECK(judged().findings.empty());
  CHECK(judged().not_checked.size() == 1);
}

TEST_CASE_FIXTURE(OnAnH100, "a launch that is skipped silently is a note with the limits") {
  add_target("sm_90", {.end = ProbeRun::End::passed,
                       .limits = {{"grid_y", 65535}},
                       .launches = {{"grid_y", false, "cudaSuccess", "cudaErrorInvalidValue"}}});
  const Finding note = judged().findings.at(0);
  CHECK(note.rule == Rule::kInvalidLaunchConfiguration);
  CHECK(note.severity == Severity::note);
  CHECK(note.evidence["limits"]["grid_y"] == 65535);
  CHECK(note.fixes.at(0).verified);
}

}  // namespace cuda_doctor::probe_rules_test
