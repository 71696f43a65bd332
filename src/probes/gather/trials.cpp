#include "probes/gather/trials.h"

#include <algorithm>
#include <set>

#include "probes/gather/user_flags.h"
#include "toolchain/invocation.h"
#include "toolchain/toolkits.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// Each trial costs seconds.
constexpr std::size_t kMaxCulpritTrials = 4;
constexpr std::size_t kMaxRemedyTrials = 8;

bool differs_beyond(const UnitScan& scan, const std::set<std::string>& known) {
  return std::ranges::any_of(scan.types, [&](const CrossingType& type) {
    return type.differs && !known.contains(type.name);
  });
}

// Lower is likelier to change a layout.
int innocence_of(const std::vector<std::string>& option) {
  const std::string& flag = option.back();
  for (const char* part : {"pack", "short", "bitfield", "long-double", "align", "abi"}) {
    if (contains(flag, part)) return 0;
  }
  return option.front().starts_with("-I") || option.front().starts_with("-D") ? 2 : 1;
}

bool builds_program(const ProbeTarget& target, const Probe& program, Workbench& bench) {
  return bench.build(target, {&program}, {}, nullptr).outcome == UnitScan::Outcome::compiled;
}

std::optional<Remedy> working_host_compiler(const TargetFacts& facts, const Probe& program,
                                            Workbench& bench) {
  std::vector<fs::path> compilers = search_for_host_compilers();
  compilers.resize(std::min(compilers.size(), kMaxRemedyTrials));
  for (const fs::path& path : compilers) {
    if (!builds_program({facts.toolkit.nvcc, path, facts.arch}, program, bench)) continue;
    Inputs unused;
    return Remedy{
        path, describe_host_compiler(facts.toolkit, path, unused, bench.context().time_limit).name};
  }
  return std::nullopt;
}

}  // namespace

void try_macros(const Toolkit& toolkit, const ProbeTarget& target, const FlagSet& set,
                Workbench& bench, Inputs& inputs, std::vector<MacroTrial>& trials) {
  // Older toolkits declare the operators only for newer GPUs.
  ProbeTarget with_operators = target;
  if (std::ranges::count(toolkit.archs, "sm_80") > 0) with_operators.arch = "sm_80";
  std::vector<std::string> macros =
      Invocation::parse(Dialect::nvcc, "", set.usable, fs::current_path()).macros();
  for (std::string& macro : macros) macro = macro.substr(0, macro.find('='));
  for (const std::string& given : macros) {
    const std::string meant = switch_meant_by(given);
    if (meant.empty() || std::ranges::count(macros, meant) > 0) continue;
    const auto headers_with = [&](const std::vector<std::string>& changes) {
      std::vector<std::string> flags = set.usable;
      flags.insert(flags.end(), changes.begin(), changes.end());
      return bench.preprocess_half_headers(with_operators, flags);
    };
    const auto as_given = headers_with({});
    const auto without = headers_with({"-U" + given});
    const auto corrected = headers_with({"-U" + given, "-D" + meant});
    if (as_given && without && corrected) {
      trials.push_back({given, meant, as_given != without, corrected != without});
    } else {
      inputs.repeatable = false;
    }
  }
}

std::vector<std::string> find_culprit(const ProbeTarget& target, const FlagSet& set,
                                      const MatrixPlan& plan, const std::vector<ProbeBuild>& builds,
                                      Workbench& bench, Inputs& inputs) {
  std::set<std::string> known;
  bool has_built_in_sets = false;
  for (const ProbeBuild& build : builds) {
    if (std::ranges::find(plan.flag_sets, build.flag_set, &FlagSet::name)->from_user) continue;
    has_built_in_sets = true;
    for (const CrossingType& type : build.scan.types) {
      if (type.differs) known.insert(type.name);
    }
  }
  const auto broken = std::ranges::find_if(builds, [&](const ProbeBuild& build) {
    return build.flag_set == set.name && differs_beyond(build.scan, known);
  });
  if (broken == builds.end() || !has_built_in_sets) return {};

  const std::vector<std::vector<std::string>> options = single_options(set.usable);
  // Without its only option, the set is the default one, which has been compiled.
  if (options.size() == 1) return options.front();
  std::vector<std::vector<std::string>> suspects = options;
  std::ranges::stable_sort(suspects, {}, innocence_of);
  suspects.resize(std::min(suspects.size(), kMaxCulpritTrials));
  for (const std::vector<std::string>& suspect : suspects) {
    std::vector<std::string> flags;
    for (const std::vector<std::string>& option : options) {
      if (option != suspect) flags.insert(flags.end(), option.begin(), option.end());
    }
    const UnitScan scan = bench.scan(target, probes_of(*broken, plan.probes), flags,
                                     ScanDepth::all_measured, false, inputs);
    if (scan.outcome == UnitScan::Outcome::compiled && !differs_beyond(scan, known)) return suspect;
  }
  return {};
}

void find_remedies(TargetFacts& facts, const std::vector<Toolkit>& toolkits, const Probe& program,
                   Workbench& bench) {
  facts.other_compiler = working_host_compiler(facts, program, bench);
  if (facts.other_compiler) return;
  std::size_t tried = 0;
  for (const Toolkit& other : toolkits) {
    if (other.version.empty() || other.nvcc == facts.toolkit.nvcc) continue;
    if (++tried > kMaxRemedyTrials) return;
    if (builds_program({other.nvcc, facts.compiler.requested, facts.arch}, program, bench)) {
      facts.other_toolkit = {other.nvcc, "CUDA " + other.version};
      return;
    }
  }
}

}  // namespace cuda_doctor
