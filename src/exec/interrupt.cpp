#include "exec/interrupt.h"

#include <atomic>
#include <csignal>

namespace cuda_doctor {
namespace {

std::atomic<int> received_signal;

}  // namespace

void note_interrupt(int signal) {
  received_signal = signal;
}

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = note_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction inherited {};
    sigaction(signal, nullptr, &inherited);
    const bool under_nohup = signal == SIGHUP && inherited.sa_handler == SIG_IGN;
    if (!under_nohup) sigaction(signal, &action, nullptr);
  }
}

void throw_if_interrupted() {
  if (const int signal = received_signal) throw Interrupted{signal};
}

}  // namespace cuda_doctor
