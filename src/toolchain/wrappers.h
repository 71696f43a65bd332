#pragma once

#include <map>
#include <optional>

#include "toolchain/database_entry.h"

namespace cuda_doctor {

// Asks compiler wrappers which command they would run: Kokkos's nvcc_wrapper and
// kokkos_launch_compiler, and those of MPI. Each is asked once for each set of flags.
class WrapperResolver {
 public:
  // The entry of the compiler behind all wrappers, or one with a problem.
  DatabaseEntry resolve(DatabaseEntry entry);

 private:
  // Nothing if the command is no wrapper's. These throw Error.
  std::optional<CompileCommand> unwrap(const CompileCommand& command);
  std::optional<CompileCommand> behind_kokkos_launcher(CompileCommand command);
  CompileCommand behind_nvcc_wrapper(CompileCommand command, Words wrapper, const Words& flags);
  std::optional<CompileCommand> behind_mpi(CompileCommand command);
  const Words& shown_by(const CompileCommand& command, Words question);

  std::map<CompileCommand, Words> answers_;
};

}  // namespace cuda_doctor
