#pragma once

#include <map>
#include <string>
#include <vector>

#include "probes/gather/workbench.h"

namespace cuda_doctor {

struct MatrixPlan {
  const std::vector<Probe>& probes;
  const std::vector<FlagSet>& flag_sets;
  bool only_build = false;     // whether a program builds at all, and no probe
  bool with_programs = false;  // there is a GPU to run them on
  bool own_archs = false;      // the launch probe takes each flag set's own architectures
  std::string gpu_arch;
};

// One translation unit under one flag set.
struct ProbeBuild {
  std::vector<std::string> probes;
  std::string flag_set;
  bool own_archs = false;
  UnitScan scan;
  std::string program;  // an executable's bytes
  std::string why_no_program;
};

// All that compilers say about one target. No GPU or driver has a part in it, so it is cached.
struct CompiledMatrix {
  HostCompiler compiler;
  UnitScan build;
  bool builds_with_user_flags = false;
  std::vector<ProbeBuild> builds;
  std::map<std::string, std::vector<std::string>> culprits;
  std::vector<MacroTrial> macro_trials;
};

CompiledMatrix compile_matrix(const Toolkit& toolkit, const ProbeTarget& target,
                              const MatrixPlan& plan, Workbench& bench);

const Probe& launch_probe(const std::vector<Probe>& probes);

Workbench::Probes probes_of(const ProbeBuild& build, const std::vector<Probe>& probes);

}  // namespace cuda_doctor
