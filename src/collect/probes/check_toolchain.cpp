#include "collect/probes/check_toolchain.h"

#include <algorithm>

#include "collect/probes/driver.h"
#include "collect/probes/environment.h"
#include "collect/probes/manifest.h"
#include "collect/probes/target.h"
#include "collect/probes/user_flags.h"
#include "collect/probes/windows_layouts.h"
#include "rules/probes/judge.h"
#include "rules/probes/matrix_report.h"
#include "rules/toolchain/build.h"
#include "rules/toolchain/machine.h"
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

class ToolchainCheck {
 public:
  ToolchainCheck(const ToolchainRequest& request, const CheckContext& context, Report& report)
      : request_(request), report_(report), bench_(context, request.time_limit) {
    const UserFlags user = read_user_flags(request.user_flag_sets);
    host_compilers_ = chosen_host_compilers(request, user);
    for (const std::string& arch : request.archs) archs_.push_back(normalise_arch(arch));
    archs_.insert(archs_.end(), user.archs.begin(), user.archs.end());
    if (!compiles()) return;
    probes_ = load_probes(request.probe_folders);
    flag_sets_ = built_in_flag_sets();
    flag_sets_.insert(flag_sets_.end(), user.sets.begin(), user.sets.end());
  }

  void run() {
    find_toolkits();
    machine_.driver = ask_driver(request_.gpu, bench_);
    try {
      if (compiles()) probe_toolkits();
    } catch (const Error& error) {
      report_.not_checked.push_back({"the probes", error.what()});
    } catch (const fs::filesystem_error& error) {
      report_.not_checked.push_back({"the probes", error.what()});
    }
    judge();
  }

 private:
  // Compiling the user's sources has already shown whether their toolchain works.
  bool compiles() const { return !(request_.no_probes && request_.has_sources); }

  void find_toolkits() {
    std::vector<FoundNvcc> programs;
    for (const std::string& name : request_.nvccs)
      programs.push_back({resolve_nvcc(name), "--nvcc"});
    if (compiles() || programs.empty()) {
      std::ranges::move(search_for_nvcc(), std::back_inserter(programs));
    }
    machine_.toolkits = describe_toolkits(programs, bench_.context().cache, request_.time_limit);
    const auto is_named = [](const Toolkit& toolkit) {
      return toolkit.found_by.front() == "--nvcc";
    };
    machine_.chosen = request_.nvccs.empty() ? std::min<std::size_t>(1, machine_.toolkits.size())
                                             : std::ranges::count_if(machine_.toolkits, is_named);
    machine_.variables = cuda_variables();
  }

  void probe_toolkits() {
    const Driver& driver = machine_.driver;
    for (std::size_t i = 0; i < machine_.chosen; ++i) {
      const Toolkit& toolkit = machine_.toolkits[i];
      if (toolkit.version.empty()) {
        report_.not_checked.push_back({"the toolkit of " + toolkit.nvcc, toolkit.why_unusable});
        continue;
      }
      MatrixPlan plan{.probes = probes_, .flag_sets = flag_sets_, .only_build = request_.no_probes};
      plan.with_programs = can_run_programs_of(toolkit, driver);
      if (!driver.gpus.empty()) plan.gpu_arch = driver.gpus.front().arch;
      for (const std::string& compiler : host_compilers_) {
        plan.own_archs = true;
        for (const std::string& arch : resolve_archs(archs_, toolkit, driver)) {
          targets_.push_back(probe_target(toolkit, {toolkit.nvcc, compiler, arch}, plan,
                                          machine_.toolkits, bench_));
          plan.own_archs = plan.own_archs && targets_.back().cells.empty();
        }
      }
    }
    const auto has_cells = [](const TargetFacts& target) { return !target.cells.empty(); };
    if (!request_.no_probes && std::ranges::any_of(targets_, has_cells)) {
      windows_ = lay_out_for_windows(probes_, bench_);
    }
  }

  void judge() {
    const CheckIntent intent{.has_sources = request_.has_sources,
                             .named_toolkit = !request_.nvccs.empty(),
                             .gpu = request_.gpu,
                             .compiled = compiles()};
    Verdicts verdicts;
    judge_builds(targets_, intent, verdicts);
    judge_machine(machine_, intent, verdicts);
    judge_probes(targets_, machine_, intent, verdicts);
    judge_windows_layouts(windows_.types, verdicts);
    for (const NotChecked& gap : windows_.gaps) verdicts.add(gap);
    verdicts.add_to(report_);
    if (!request_.no_probes) add_matrix(targets_, flag_sets_, report_);
    report_.environment.update(describe_environment(machine_, targets_));
    if (!windows_.clang.empty()) report_.environment["msvc_layouts_by"] = windows_.clang;
  }

  const ToolchainRequest& request_;
  Report& report_;
  Workbench bench_;
  std::vector<std::string> host_compilers_;
  std::vector<std::string> archs_;
  std::vector<Probe> probes_;
  std::vector<FlagSet> flag_sets_;
  Machine machine_;
  std::vector<TargetFacts> targets_;
  WindowsLayouts windows_;
};

}  // namespace

void check_toolchain(const ToolchainRequest& request, const CheckContext& context, Report& report) {
  ToolchainCheck(request, context, report).run();
}

}  // namespace cuda_doctor
