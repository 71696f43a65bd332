#include "probes/gather/survey.h"

#include <algorithm>

#include "cuda/architectures.h"
#include "probes/gather/driver.h"
#include "probes/gather/environment.h"
#include "probes/gather/manifest.h"
#include "probes/gather/target.h"
#include "probes/gather/user_flags.h"
#include "probes/rules/machine.h"
#include "toolchain/toolkits.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// nvcc takes a program or its folder, and looks a bare name up on PATH.
std::string checked_host_compiler(const std::string& name) {
  if (std::error_code ignored; fs::is_directory(name, ignored)) return fs::absolute(name);
  if (const std::optional<fs::path> path = find_program(name)) return *path;
  throw Error("--host-compiler {}: there is no such program, or it is not executable", name);
}

std::vector<std::string> chosen_host_compilers(const ToolchainRequest& request,
                                               const UserFlags& user) {
  std::vector<std::string> compilers;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(compilers, name) == 0) compilers.push_back(name);
  };
  for (const std::string& name : request.host_compilers) add(checked_host_compiler(name));
  for (const std::string& name : user.host_compilers) {
    if (name.empty() && !request.host_compilers.empty()) continue;
    add(contains(name, "/") ? fs::absolute(name).string() : name);
  }
  if (!compilers.empty()) return compilers;
  // With sources, their own flags say which compiler builds them.
  const std::string of_cmake = request.has_sources ? "" : environment_variable("CUDAHOSTCXX");
  return {of_cmake.substr(0, of_cmake.find(" -"))};
}

}  // namespace

ProbePlan plan_probes(const ToolchainRequest& request) {
  const UserFlags user = read_user_flags(request.user_flag_sets);
  ProbePlan plan{chosen_host_compilers(request, user)};
  for (const std::string& arch : request.archs) plan.archs.push_back(normalise_arch(arch));
  plan.archs.insert(plan.archs.end(), user.archs.begin(), user.archs.end());
  if (!request.compiles()) return plan;
  plan.probes = load_probes(request.probe_folders);
  plan.flag_sets = built_in_flag_sets();
  plan.flag_sets.insert(plan.flag_sets.end(), user.sets.begin(), user.sets.end());
  return plan;
}

Machine survey_machine(const ToolchainRequest& request, Workbench& bench) {
  std::vector<FoundNvcc> programs;
  for (const std::string& name : request.nvccs) programs.push_back({resolve_nvcc(name), "--nvcc"});
  if (request.compiles() || programs.empty()) {
    std::ranges::move(search_for_nvcc(), std::back_inserter(programs));
  }
  Machine machine{describe_toolkits(programs, bench.context().cache, request.time_limit)};
  const auto is_named = [](const Toolkit& toolkit) { return toolkit.found_by.front() == "--nvcc"; };
  machine.chosen = request.nvccs.empty() ? std::min<std::size_t>(1, machine.toolkits.size())
                                         : std::ranges::count_if(machine.toolkits, is_named);
  machine.variables = cuda_variables();
  machine.driver = ask_driver(request.gpu, bench);
  return machine;
}

std::vector<TargetFacts> probe_toolkit(const Toolkit& toolkit, const Machine& machine,
                                       const ProbePlan& plan, bool only_build, Workbench& bench) {
  const Driver& driver = machine.driver;
  MatrixPlan matrix{.probes = plan.probes, .flag_sets = plan.flag_sets, .only_build = only_build};
  matrix.with_programs = can_run_programs_of(toolkit, driver);
  if (!driver.gpus.empty()) matrix.gpu_arch = driver.gpus.front().arch;
  std::vector<TargetFacts> targets;
  for (const std::string& compiler : plan.host_compilers) {
    matrix.own_archs = true;
    for (const std::string& arch : resolve_archs(plan.archs, toolkit, driver)) {
      targets.push_back(
          probe_target(toolkit, {toolkit.nvcc, compiler, arch}, matrix, machine.toolkits, bench));
      matrix.own_archs = matrix.own_archs && targets.back().cells.empty();
    }
  }
  return targets;
}

}  // namespace cuda_doctor
