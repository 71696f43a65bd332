#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "toolchain/compile_command.h"
#include "util/files.h"

namespace cuda_doctor::watch {

// What /proc says of a process that has just started a program.
struct Process {
  fs::path executable;  // for a script, its interpreter
  Words arguments;      // for a script, from its own name on
  bool is_script = false;
};

// Nothing if it is gone, or may not be read.
std::optional<Process> read_process(pid_t id);

// With the program as a path, and those of the compilers' variables that differ from ours.
CompileCommand command_of(pid_t id, const Process& process);

// False in a container, where the same paths lead to other files.
bool shares_our_files(pid_t id);

// 0 if it is gone.
pid_t parent_of(pid_t id);

// Those that are in our own process group, which is where a terminal sends Ctrl-C.
std::vector<pid_t> descendants_in_group(pid_t root);

}  // namespace cuda_doctor::watch
