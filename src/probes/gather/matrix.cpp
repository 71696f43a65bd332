#include "probes/gather/matrix.h"

#include <algorithm>
#include <set>

#include "compile/unit_json.h"
#include "exec/jobs.h"
#include "probes/gather/manifest.h"
#include "probes/gather/trials.h"
#include "toolchain/toolkits.h"
#include "util/json_fields.h"
#include "util/text.h"

namespace cuda_doctor {

CUDA_DOCTOR_JSON_FIELDS(HostCompiler, requested, path, name, glibc)
CUDA_DOCTOR_JSON_FIELDS(MacroTrial, given, meant, given_has_effect, meant_has_effect)
CUDA_DOCTOR_JSON_FIELDS(ProbeBuild, probes, flag_set, own_archs, scan, program, why_no_program)
CUDA_DOCTOR_JSON_FIELDS(CompiledMatrix, compiler, build, builds_with_user_flags, builds, culprits,
                        macro_trials)

namespace {

bool did_compile(const UnitScan& scan) {
  return scan.outcome == UnitScan::Outcome::compiled;
}

struct MatrixTask {
  Workbench::Probes probes;
  const FlagSet* flag_set = nullptr;
  std::vector<ProbeBuild> builds;
  Inputs inputs;

  Probe::Kind kind() const { return probes.front()->kind; }
};

class MatrixCompiler {
 public:
  MatrixCompiler(const Toolkit& toolkit, const ProbeTarget& target, const MatrixPlan& plan,
                 Workbench& bench, Inputs& inputs)
      : toolkit_(toolkit), target_(target), plan_(plan), bench_(bench), inputs_(inputs) {}

  CompiledMatrix compile() {
    matrix_.compiler = describe_host_compiler(toolkit_, target_.host_compiler, inputs_,
                                              bench_.context().time_limit);
    record_link_inputs();
    // A toolchain that fails here would fail, or hang, in every cell.
    matrix_.build = quick_build({});
    if (did_compile(matrix_.build)) compile_cells();
    if (matrix_.build.outcome == UnitScan::Outcome::rejected) try_user_flags();
    if (!did_compile(matrix_.build)) inputs_.repeatable = false;
    return std::move(matrix_);
  }

 private:
  const Probe* launch() const { return &launch_probe(plan_.probes); }

  UnitScan quick_build(const Workbench::Flags& flags) {
    return bench_.scan(target_, {launch()}, flags, ScanDepth::device_compiles, true, inputs_);
  }

  // What a whole build reads beyond a scan.
  void record_link_inputs() {
    for (const char* tool : {"ptxas", "fatbinary", "nvlink"}) {
      inputs_.files.insert(toolkit_.root + "/bin/" + tool);
    }
    for (const std::string& folder : toolkit_.library_folders) {
      inputs_.files.insert({folder + "/libcudart_static.a", folder + "/libcudadevrt.a"});
    }
    if (const auto linker = find_program("ld")) inputs_.files.insert(*linker);
  }

  // Such as -allow-unsupported-compiler: then the user's build works, and only it can be probed.
  void try_user_flags() {
    matrix_.builds.clear();
    if (!plan_.flag_sets.back().from_user) return;
    matrix_.builds_with_user_flags = std::ranges::all_of(plan_.flag_sets, [&](const FlagSet& set) {
      return !set.from_user || did_compile(bench_.build(target_, {launch()}, set.usable, nullptr));
    });
    if (matrix_.builds_with_user_flags) compile_cells();
  }

  std::vector<MatrixTask> plan_tasks() const {
    std::vector<MatrixTask> tasks;
    for (const FlagSet& set : plan_.flag_sets) {
      if (matrix_.builds_with_user_flags && !set.from_user) continue;
      MatrixTask batch{.flag_set = &set};
      for (const Probe& probe : plan_.probes) {
        if (!runs_under(probe, set) || (plan_.only_build && &probe != launch())) continue;
        if (probe.built_in && probe.kind == Probe::Kind::layout) {
          batch.probes.push_back(&probe);
        } else {
          tasks.push_back({{&probe}, &set});
        }
      }
      if (!batch.probes.empty()) tasks.push_back(std::move(batch));
    }
    // The longest first. Sets that only define macros reuse an earlier scan, so they come late.
    std::ranges::stable_sort(tasks, std::greater(), [](const MatrixTask& task) {
      const auto is_macro = [](const std::string& flag) { return flag.starts_with("-D"); };
      const std::vector<std::string>& flags = task.flag_set->usable;
      const bool reuses = task.kind() == Probe::Kind::layout && !flags.empty() &&
                          std::ranges::all_of(flags, is_macro);
      return std::pair(!reuses, task.kind());
    });
    return tasks;
  }

  void compile_cells() {
    std::vector<MatrixTask> tasks = plan_tasks();
    run_jobs(tasks.size(), bench_.context().jobs, "probes", [&](std::size_t i) { run(tasks[i]); });
    std::ranges::stable_sort(tasks, {}, &MatrixTask::flag_set);
    for (MatrixTask& task : tasks) {
      inputs_.add(task.inputs);
      if (task.kind() == Probe::Kind::launch && !task.flag_set->from_user) {
        matrix_.build = task.builds.front().scan;
      }
      std::ranges::move(task.builds, std::back_inserter(matrix_.builds));
    }
    if (plan_.with_programs) build_programs();
    for (const FlagSet& set : plan_.flag_sets) {
      if (!set.from_user) continue;
      try_macros(toolkit_, target_, set, bench_, inputs_, matrix_.macro_trials);
      matrix_.culprits[set.name] =
          find_culprit(target_, set, plan_, matrix_.builds, bench_, inputs_);
    }
  }

  void run(MatrixTask& task) {
    task.builds = {compile_unit(task.probes, *task.flag_set, task.inputs)};
    // One probe may have stopped the batch. Finding which one hangs would take too long.
    const UnitScan& batch = task.builds.front().scan;
    if (task.probes.size() == 1 || did_compile(batch) || batch.timed_out) return;
    // Flags that nvcc refuses would fail each probe alike.
    const Workbench::Flags& flags = task.flag_set->usable;
    if (!did_compile(
            bench_.scan(target_, {launch()}, flags, ScanDepth::compiles, false, task.inputs))) {
      return;
    }
    task.builds.clear();
    for (const Probe* probe : task.probes) {
      task.builds.push_back(compile_unit({probe}, *task.flag_set, task.inputs));
    }
  }

  std::pair<ProbeTarget, Workbench::Flags> command_for(const FlagSet& set, bool own_archs) const {
    if (!own_archs) return {target_, set.usable};
    Workbench::Flags flags = set.usable;
    flags.insert(flags.end(), set.arch_flags.begin(), set.arch_flags.end());
    return {{target_.nvcc, target_.host_compiler, ""}, flags};
  }

  ProbeBuild compile_unit(const Workbench::Probes& probes, const FlagSet& set, Inputs& inputs) {
    const Probe::Kind kind = probes.front()->kind;
    ProbeBuild build{.flag_set = set.name};
    build.own_archs = kind == Probe::Kind::launch && plan_.own_archs && !set.arch_flags.empty();
    for (const Probe* probe : probes) build.probes.push_back(probe->name);
    const auto [target, flags] = command_for(set, build.own_archs);
    if (kind == Probe::Kind::launch && !set.from_user) {
      build.scan =
          bench_.build(target, probes, flags, plan_.with_programs ? &build.program : nullptr);
    } else {
      const ScanDepth depth =
          kind == Probe::Kind::layout ? ScanDepth::all_measured : ScanDepth::compiles;
      build.scan = bench_.scan(target, probes, flags, depth, false, inputs);
    }
    if (kind == Probe::Kind::launch && !did_compile(build.scan)) inputs.repeatable = false;
    return build;
  }

  // A compile probe asks whether it compiles: one run shows that what compiled also works.
  void build_programs() {
    std::vector<ProbeBuild*> wanted;
    std::set<const Probe*> built_once;
    for (ProbeBuild& build : matrix_.builds) {
      const Probe* probe = probes_of(build, plan_.probes).front();
      if (!probe->run || !did_compile(build.scan) || !build.program.empty()) continue;
      if (probe->kind != Probe::Kind::compile || built_once.insert(probe).second) {
        wanted.push_back(&build);
      }
    }
    run_jobs(wanted.size(), bench_.context().jobs, "programs", [&](std::size_t i) {
      ProbeBuild& build = *wanted[i];
      const FlagSet& set = *std::ranges::find(plan_.flag_sets, build.flag_set, &FlagSet::name);
      const auto [target, flags] = command_for(set, build.own_archs);
      const UnitScan result =
          bench_.build(target, probes_of(build, plan_.probes), flags, &build.program);
      if (did_compile(result)) return;
      build.why_no_program =
          "it could not be built to run: " + (result.why.empty() ? result.output : result.why);
    });
    if (std::ranges::any_of(wanted,
                            [](const ProbeBuild* build) { return build->program.empty(); })) {
      inputs_.repeatable = false;
    }
  }

  const Toolkit& toolkit_;
  const ProbeTarget& target_;
  const MatrixPlan& plan_;
  Workbench& bench_;
  Inputs& inputs_;
  CompiledMatrix matrix_;
};

Json matrix_key(const ProbeTarget& target, const MatrixPlan& plan, const CheckContext& context) {
  Json key = {"probe matrix",  target.nvcc,        target.host_compiler, target.arch,
              plan.only_build, plan.with_programs, plan.own_archs,       context.plain_nvcc};
  key.push_back(environment_variable("LIBRARY_PATH"));
  for (const Probe& probe : plan.probes) {
    key.push_back({probe.name, probe.file, probe.source, probe.kind, probe.flag_sets, probe.run});
  }
  for (const FlagSet& set : plan.flag_sets) {
    key.push_back({set.name, set.usable, set.arch_flags});
    if (!set.from_user) continue;
    key.push_back(fs::current_path());
    // `native` means this machine's GPU.
    const auto is_native = [](const std::string& flag) { return flag.ends_with("native"); };
    if (std::ranges::any_of(set.arch_flags, is_native)) key.push_back(plan.gpu_arch);
  }
  return key;
}

}  // namespace

const Probe& launch_probe(const std::vector<Probe>& probes) {
  return *std::ranges::find(probes, Probe::Kind::launch, &Probe::kind);
}

Workbench::Probes probes_of(const ProbeBuild& build, const std::vector<Probe>& probes) {
  Workbench::Probes named;
  for (const std::string& name : build.probes) {
    named.push_back(&*std::ranges::find(probes, name, &Probe::name));
  }
  return named;
}

CompiledMatrix compile_matrix(const Toolkit& toolkit, const ProbeTarget& target,
                              const MatrixPlan& plan, Workbench& bench) {
  const auto compile = [&](Inputs& inputs) {
    return Json(MatrixCompiler(toolkit, target, plan, bench, inputs).compile());
  };
  const CheckContext& context = bench.context();
  return context.cache.remember(matrix_key(target, plan, context), compile).get<CompiledMatrix>();
}

}  // namespace cuda_doctor
