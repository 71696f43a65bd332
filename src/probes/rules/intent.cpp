#include "probes/rules/intent.h"

#include <fmt/format.h>

#include <algorithm>

namespace cuda_doctor {

std::string describe_target(const TargetFacts& target) {
  return fmt::format("CUDA {} with {} for {}", target.toolkit.version, target.compiler.name,
                     target.arch);
}

void attach_target(Finding& finding, const TargetFacts& target,
                   const std::vector<std::string>& flags) {
  finding.evidence["toolkit"] = target.toolkit.version;
  finding.evidence["host_compiler"] = target.compiler.name;
  finding.evidence["arch"] = target.arch;
  finding.evidence["flags"] = flags;
  std::vector<std::string>& command = finding.reproduce;
  command = {"cuda-doctor", "check", "--nvcc", target.toolkit.nvcc, "--arch", target.arch};
  if (!target.compiler.requested.empty() && !target.compiler.path.empty()) {
    command.insert(command.end(), {"--host-compiler", target.compiler.path});
  }
  if (!flags.empty()) command.emplace_back("--");
  command.insert(command.end(), flags.begin(), flags.end());
}

}  // namespace cuda_doctor
