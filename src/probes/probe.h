#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compile/unit_scan.h"
#include "probes/machine.h"

namespace cuda_doctor {

// A column of the probe matrix.
struct FlagSet {
  std::string name;
  std::vector<std::string> flags;       // as given
  std::vector<std::string> usable;      // without host compiler, architectures, outputs, libraries
  std::vector<std::string> arch_flags;  // the architecture options among `flags`
  bool from_user = false;
  bool on_request = false;  // only for probes that list it
};

// A program and its manifest: a row of the matrix. docs/probes.md describes the fields.
struct Probe {
  enum class Kind { compile, layout, launch };

  std::string name;
  Kind kind = Kind::compile;
  std::string summary;
  std::string file;  // absolute; for a built-in probe, relative to the folder of all of them
  std::string source;
  bool built_in = false;
  std::vector<std::string> flag_sets;  // empty: the usual ones
  bool run = true;
  bool msvc = false;

  struct Rejection {
    std::string matches;
    RuleId rule = Rule::kProbeFailed;
    std::string fix;
    Severity severity = Severity::note;
  } rejection;

  struct KnownHazard {
    std::string shape;
    std::string fix;
    std::string fixed_type;
  } hazard;
};

// A type as a running probe printed it. Places are in bits, and negative if there is none.
struct SeenType {
  struct Place {
    std::string member;
    std::int64_t host = 0;
    std::int64_t device = 0;
  };

  std::string name;
  std::int64_t host_size = 0;
  std::int64_t device_size = 0;
  std::vector<Place> places;
};

struct LaunchPastLimit {
  std::string limit;
  bool kernel_ran = false;
  std::string after_synchronize;  // "cudaSuccess"
  std::string last_error;
};

// What a probe did on a GPU.
struct ProbeRun {
  enum class End { passed, failed, cuda_error, fault };

  End end = End::fault;
  std::string why;         // for all but `passed`
  std::string cuda_error;  // "cudaErrorNoKernelImageForDevice"
  std::vector<SeenType> types;
  std::vector<std::pair<std::string, std::int64_t>> limits;
  std::vector<LaunchPastLimit> launches;
};

// Why a compiler refused a program.
struct Refusal {
  std::string first_error;
  std::optional<Finding> cause;  // if the catalogue knows it
};

struct ProbeCell {
  const Probe* probe = nullptr;
  const FlagSet* flag_set = nullptr;
  UnitScan scan;  // with this probe's types only
  Refusal refusal;
  bool own_archs = false;  // built for the flag set's architectures, not the target's
  std::optional<ProbeRun> run;
};

// A macro of the user's that looks like one of CUDA's switches, tried on CUDA's headers.
struct MacroTrial {
  std::string given;
  std::string meant;
  bool given_has_effect = false;
  bool meant_has_effect = false;
};

// Another host compiler or toolkit, with which the program that failed was built.
struct Remedy {
  std::string path;
  std::string name;
};

// All that was learnt of one toolkit, host compiler and architecture.
struct TargetFacts {
  Toolkit toolkit;
  HostCompiler compiler;
  std::string arch;
  UnitScan build;  // of a whole small program, with no flags; nothing else is tried if it fails
  Refusal refusal;
  bool builds_with_user_flags = false;  // it failed, but not under the user's flags
  std::optional<Remedy> other_compiler;
  std::optional<Remedy> other_toolkit;
  std::vector<ProbeCell> cells;
  // For each flag set of the user's: the option without which its own mismatches went away.
  std::map<std::string, std::vector<std::string>> culprits;
  std::vector<MacroTrial> macro_trials;
};

// One type as clang lays it out for Windows, under MSVC's rules and under those of device code.
struct WindowsLayout {
  const Probe* probe = nullptr;
  std::string type;
  int bits = 0;  // 32 or 64
  Layout msvc;
  Layout device;
};

}  // namespace cuda_doctor
