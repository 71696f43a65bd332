#include "watch/gather/tracer.h"

#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <future>
#include <list>
#include <semaphore>
#include <utility>

#include "util/error.h"
#include "watch/gather/output_tap.h"
#include "watch/gather/privileges.h"
#include "watch/gather/signal_relay.h"

namespace cuda_doctor::watch {
namespace {

// Only the starts and ends of processes stop them, so system calls cost what they always do.
constexpr long kTraceOptions = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
                               PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT;

ProcessResult result_of(int status) {
  if (WIFEXITED(status)) return {ProcessResult::End::exited, WEXITSTATUS(status)};
  return {ProcessResult::End::signalled, WTERMSIG(status)};
}

// A child that waits to be let on, so that it is traced from its first program.
class WaitingChild {
 public:
  WaitingChild(const Words& command, const OutputTap& tap) {
    const std::vector<char*> arguments = c_strings(command);
    if (pipe2(gate_.data(), O_CLOEXEC) != 0 ||
        pipe2(failure_.data(), O_CLOEXEC | O_NONBLOCK) != 0 || (id_ = fork()) < 0)
      throw Error("cannot start {}: {}", command[0], std::strerror(errno));
    if (id_ != 0) return;
    close(gate_[1]);
    int cause = 0;
    if (read(gate_[0], &cause, 1) == 0 && dup2(tap.output(), STDOUT_FILENO) >= 0 &&
        dup2(tap.errors(), STDERR_FILENO) >= 0)
      execvp(arguments[0], arguments.data());
    cause = errno;
    _exit(write(failure_[1], &cause, sizeof cause) > 0 ? 127 : 126);
  }
  ~WaitingChild() {
    for (const int end : {gate_[0], gate_[1], failure_[0], failure_[1]}) close(end);
  }
  WaitingChild(const WaitingChild&) = delete;
  WaitingChild& operator=(const WaitingChild&) = delete;

  pid_t id() const { return id_; }
  void let_on() { close(std::exchange(gate_[1], -1)); }

  // Once it has ended: the errno with which it did not start, or 0.
  int start_error() const {
    int cause = 0;
    return read(failure_[0], &cause, sizeof cause) > 0 ? cause : 0;
  }

 private:
  pid_t id_ = 0;
  std::array<int, 2> gate_ = {-1, -1};
  std::array<int, 2> failure_ = {-1, -1};
};

class Tracer {
 public:
  Tracer(pid_t command, unsigned jobs, ProcessObserver& observer)
      : command_(command), observer_(observer), signals_(command), free_jobs_(jobs) {}

  ProcessResult follow() {
    while (!result_ || !held_.empty()) {
      signals_.wait();
      held_.remove_if([](const Held& held) {
        const bool is_done = held.is_done;
        if (is_done) ptrace(PTRACE_CONT, held.id, 0, 0);
        return is_done;
      });
      // The children of other threads are the compilers that the work starts.
      int status = 0;
      for (pid_t id = 0; (id = waitpid(-1, &status, __WALL | __WNOTHREAD | WNOHANG)) > 0;) {
        if (WIFSTOPPED(status)) {
          on_stop(id, status >> 16, WSTOPSIG(status));
        } else {
          on_end(id, result_of(status));
        }
      }
    }
    return result_.value_or(ProcessResult());
  }

 private:
  struct Held {
    pid_t id = 0;
    std::atomic<bool> is_done = false;
    std::jthread thread;
  };

  void on_stop(pid_t id, int event, int signal) {
    unsigned long status = 0;
    if (event == 0) {
      if (id == command_) signals_.note_delivery(signal);
      ptrace(PTRACE_CONT, id, 0, static_cast<long>(signal));
    } else if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
      // As after Ctrl-Z: it stays stopped until it is continued.
      ptrace(PTRACE_LISTEN, id, 0, 0);
    } else if (event == PTRACE_EVENT_EXEC &&
               (!observer_.started(id) || restart_if_privileged(id))) {
      ptrace(PTRACE_DETACH, id, 0, 0);
    } else if (event != PTRACE_EVENT_EXIT || ptrace(PTRACE_GETEVENTMSG, id, 0, &status) != 0 ||
               !hold(id, result_of(static_cast<int>(status)))) {
      ptrace(PTRACE_CONT, id, 0, 0);
    }
  }

  // A process that is killed may end without stopping first.
  void on_end(pid_t id, const ProcessResult& result) {
    hold(id, result);
    if (id == command_) result_ = result;
  }

  bool hold(pid_t id, const ProcessResult& result) {
    std::function<void()> work = observer_.ending(id, result);
    if (!work) return false;
    Held& held = held_.emplace_back();
    held.id = id;
    held.thread = std::jthread([this, &held, work = std::move(work)]() mutable {
      free_jobs_.acquire();
      std::exchange(work, {})();
      free_jobs_.release();
      held.is_done = true;
      SignalRelay::wake();
    });
    return true;
  }

  pid_t command_;
  ProcessObserver& observer_;
  SignalRelay signals_;
  std::counting_semaphore<> free_jobs_;
  std::list<Held> held_;
  std::optional<ProcessResult> result_;
};

}  // namespace

TracedRun run_traced(const Words& command, unsigned jobs, ProcessObserver& observer) {
  OutputTap tap;
  TracedRun run;
  // When this thread ends, the kernel lets go of the daemons that the command has left running.
  std::async(std::launch::async, [&] {
    WaitingChild child(command, tap);
    Tracer tracer(child.id(), jobs, observer);
    if (ptrace(PTRACE_SEIZE, child.id(), 0, kTraceOptions) != 0)
      run.not_watched = std::strerror(errno);
    child.let_on();
    run.result = tracer.follow();
    if (const int cause = child.start_error())
      throw Error("cannot start {}: {}", command[0], std::strerror(cause));
  }).get();
  run.result.output = tap.finish();
  return run;
}

}  // namespace cuda_doctor::watch
