#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "probes/machine.h"

namespace cuda_doctor {

struct ToolchainRequest {
  std::vector<std::string> nvccs;           // empty: the one that a build would pick
  std::vector<std::string> host_compilers;  // empty: those that the flags name, or nvcc's own
  std::vector<std::string> archs;           // probed beside those that the flags name
  std::vector<std::vector<std::string>> user_flag_sets;  // relative to the working directory
  bool has_sources = false;  // the user's own types are checked directly, so hazards weigh less
  GpuMode gpu = GpuMode::automatic;
  std::vector<std::string> probe_folders;
  bool no_probes = false;
  std::chrono::seconds time_limit{60};  // for one process: probes are tiny

  // Compiling the user's sources has already shown whether their toolchain works.
  bool compiles() const { return !(no_probes && has_sources); }
};

}  // namespace cuda_doctor
