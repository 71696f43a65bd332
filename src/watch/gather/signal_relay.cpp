#include "watch/gather/signal_relay.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "exec/interrupt.h"
#include "watch/gather/processes.h"

namespace cuda_doctor::watch {
namespace {

// How far apart two processes may get a signal that was sent to both.
constexpr std::chrono::milliseconds kSameMoment(100);

// Never closed, as a handler may still be running in another thread.
const std::array<int, 2>& signal_pipe() {
  static const std::array<int, 2> ends = [] {
    std::array<int, 2> made = {-1, -1};
    return pipe2(made.data(), O_CLOEXEC | O_NONBLOCK) == 0 ? made : std::array{-1, -1};
  }();
  return ends;
}

bool ends_command(int signal) {
  return signal == SIGINT || signal == SIGQUIT || signal == SIGTERM || signal == SIGHUP;
}

// 0 only wakes.
void post_signal(int signal) {
  const int saved = errno;
  const auto byte = static_cast<unsigned char>(signal);
  [[maybe_unused]] const ssize_t written = write(signal_pipe()[1], &byte, 1);
  errno = saved;
}

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
  if (ends_command(signal)) note_interrupt(signal);
  const bool is_from_keyboard = info->si_code == SI_KERNEL && signal != SIGHUP;
  post_signal(signal == SIGCHLD || is_from_keyboard ? 0 : signal);
}

}  // namespace

SignalRelay::SignalRelay(pid_t command) : command_(command) {
  signal_pipe();
  struct sigaction action {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2}) {
    struct sigaction former {};
    sigaction(signal, nullptr, &former);
    if (former.sa_handler == SIG_IGN && signal != SIGCHLD) continue;
    sigaction(signal, &action, nullptr);
    // Until catch_interrupts() takes over, these must not end the run before it has cleaned up.
    if (!ends_command(signal) && former.sa_handler != SIG_IGN) former_[signal] = former;
  }
}

SignalRelay::~SignalRelay() {
  for (const auto& [signal, former] : former_) sigaction(signal, &former, nullptr);
}

void SignalRelay::wake() {
  post_signal(0);
}

void SignalRelay::wait() {
  pollfd readable{signal_pipe()[0], POLLIN, 0};
  poll(&readable, 1, static_cast<int>(kSameMoment.count()));
  std::array<unsigned char, 256> signals{};
  const ssize_t count = read(readable.fd, signals.data(), signals.size());
  for (ssize_t at = 0; at < count; ++at) {
    if (signals[at] != 0) received_.try_emplace(signals[at], Clock::now());
  }
  std::erase_if(received_, [&](const auto& pending) {
    const auto& [signal, time] = pending;
    if (Clock::now() < time + kSameMoment) return false;
    if (delivered_[signal] < time - kSameMoment) pass_on(signal);
    delivered_.erase(signal);
    return true;
  });
}

// make and shells count on their children having got an interrupt too.
void SignalRelay::pass_on(int signal) const {
  const std::vector<pid_t> others =
      ends_command(signal) ? descendants_in_group(command_) : std::vector<pid_t>();
  kill(command_, signal);
  for (const pid_t other : others) kill(other, signal);
}

}  // namespace cuda_doctor::watch
