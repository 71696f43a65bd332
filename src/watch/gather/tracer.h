#pragma once

#include <sys/types.h>

#include <functional>
#include <string>

#include "exec/process.h"
#include "toolchain/compile_command.h"

namespace cuda_doctor::watch {

// Both are called from one thread, while the process stands still.
class ProcessObserver {
 public:
  virtual ~ProcessObserver() = default;

  // It has started a program. False lets it and its children go unwatched.
  virtual bool started(pid_t id) = 0;
  // Returns work that throws nothing, if any, for another thread. Until that is done nobody sees
  // the process end, so its files are still there and it keeps its place among make's jobs.
  virtual std::function<void()> ending(pid_t id, const ProcessResult& result) = 0;
};

struct TracedRun {
  ProcessResult result;     // its output has also gone to ours
  std::string not_watched;  // why the system would not let it be traced
};

// Runs a command with our variables, input and open files, and follows every
// process under it with ptrace. At most `jobs` pieces of work run at once. Signals are passed on,
// and then noted for throw_if_interrupted(). Throws Error if the command cannot be started.
TracedRun run_traced(const Words& command, unsigned jobs, ProcessObserver& observer);

}  // namespace cuda_doctor::watch
