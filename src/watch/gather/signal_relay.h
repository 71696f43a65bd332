#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <map>

namespace cuda_doctor::watch {

// Passes on to a command the signals that only this process was sent, and wakes whoever waits for
// its processes. There is one at a time.
class SignalRelay {
 public:
  explicit SignalRelay(pid_t command);
  ~SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;

  // Returns when a child has changed, after wake(), or after a short while.
  void wait();
  // Safe from any thread.
  static void wake();

  // The command got one by itself, so it went to the whole process group.
  void note_delivery(int signal) { delivered_[signal] = Clock::now(); }

 private:
  using Clock = std::chrono::steady_clock;

  void pass_on(int signal) const;

  pid_t command_;
  std::map<int, struct sigaction> former_;
  std::map<int, Clock::time_point> received_;
  std::map<int, Clock::time_point> delivered_;
};

}  // namespace cuda_doctor::watch
