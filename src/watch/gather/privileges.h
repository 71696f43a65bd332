#pragma once

#include <sys/types.h>

namespace cuda_doctor::watch {

// A set-user-ID program such as sudo gets no privileges if it starts while an ordinary user traces
// it. For a process that has stopped at the start of one, this has it start again as its first
// act, and returns true: it is then to be let go.
bool restart_if_privileged(pid_t id);

}  // namespace cuda_doctor::watch
