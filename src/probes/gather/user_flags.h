#pragma once

#include <string>
#include <vector>

#include "probes/probe.h"

namespace cuda_doctor {

// What the flags after `--`, or a project's, ask of the matrix.
struct UserFlags {
  std::vector<FlagSet> sets;
  std::vector<std::string> host_compilers;  // an empty one stands for nvcc's own choice
  std::vector<std::string> archs;           // "sm_80", "native", "all"
};

// Throws Error for an options file that cannot be read.
UserFlags read_user_flags(const std::vector<std::vector<std::string>>& flag_sets);

// The architectures to probe with `toolkit`. With none named: the GPU's, or else nvcc's default.
std::vector<std::string> resolve_archs(const std::vector<std::string>& named,
                                       const Toolkit& toolkit, const Driver& driver);

// The options of `flags`, each as its words, with one host flag to an option.
std::vector<std::vector<std::string>> single_options(const std::vector<std::string>& flags);

// The switch of CUDA's half and bfloat16 headers that `macro` misspells; empty if none.
std::string switch_meant_by(const std::string& macro);

}  // namespace cuda_doctor
