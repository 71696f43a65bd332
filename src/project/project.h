#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "compile/unit_scan.h"
#include "toolchain/invocation.h"

namespace cuda_doctor {

// One compilation of a project. A file that is built twice with other flags makes two.
struct ProjectUnit {
  CompileCommand command;
  std::string target;  // empty if the build system does not tell
  bool is_cuda = false;
  bool through_nvcc = false;
  // Those that can move a member: every `-D`, and the host compiler's `-f` and `-m` flags.
  std::vector<std::string> flags;
  UnitScan scan;
  std::set<std::string> programs;  // those that a watched build linked it into

  Dialect dialect() const { return through_nvcc ? Dialect::nvcc : Dialect::host; }
  Invocation invocation() const { return Invocation::of(command, dialect()); }
  bool compiled() const { return scan.outcome == UnitScan::Outcome::compiled; }
  // Links that were seen decide. Without them, the build system's targets do.
  bool is_linked_with(const ProjectUnit& other) const {
    if (programs.empty() || other.programs.empty())
      return !target.empty() && target == other.target;
    return std::ranges::any_of(
        programs, [&](const std::string& name) { return other.programs.contains(name); });
  }
};

using Project = std::vector<ProjectUnit>;

}  // namespace cuda_doctor
