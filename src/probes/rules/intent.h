#pragma once

#include <string>
#include <vector>

#include "finding/findings.h"
#include "probes/probe.h"

namespace cuda_doctor {

// What was asked for, as far as it changes how much a finding weighs.
struct CheckIntent {
  bool has_sources = false;
  bool named_toolkit = false;
  GpuMode gpu = GpuMode::automatic;
  bool compiled = true;  // probes, or at least one program

  // With sources, what a probe or this machine shows may never touch them.
  Severity serious() const { return has_sources ? Severity::warning : Severity::error; }
};

// "CUDA 13.0.88 with gcc 12.2.0 for sm_75"
std::string describe_target(const TargetFacts& target);

// Records the target in the finding's evidence, and the `check` command that shows it again.
void attach_target(Finding& finding, const TargetFacts& target,
                   const std::vector<std::string>& flags = {});

}  // namespace cuda_doctor
