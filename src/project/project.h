#pragma once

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

  Dialect dialect() const { return through_nvcc ? Dialect::nvcc : Dialect::host; }
  Invocation invocation() const { return Invocation::of(command, dialect()); }
  bool compiled() const { return scan.outcome == UnitScan::Outcome::compiled; }
};

using Project = std::vector<ProjectUnit>;

}  // namespace cuda_doctor
