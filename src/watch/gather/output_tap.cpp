#include "watch/gather/output_tap.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "util/error.h"

namespace cuda_doctor::watch {
namespace {

bool are_one_file(int left, int right) {
  struct stat one {};
  struct stat other {};
  return fstat(left, &one) == 0 && fstat(right, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

void copy_window_size(int from, int to) {
  winsize size{};
  if (ioctl(from, TIOCGWINSZ, &size) == 0) ioctl(to, TIOCSWINSZ, &size);
}

bool open_terminal_like(int model, std::array<int, 2>& ends) {
  termios modes{};
  if (tcgetattr(model, &modes) != 0) return false;
  ends[0] = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
  std::array<char, 64> name{};
  const bool is_named =
      ends[0] >= 0 && unlockpt(ends[0]) == 0 && ptsname_r(ends[0], name.data(), name.size()) == 0;
  ends[1] = is_named ? open(name.data(), O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
  if (ends[1] < 0) {
    close(ends[0]);
    return false;
  }
  // The real terminal turns line ends into CR LF.
  modes.c_oflag &= ~OPOST;
  tcsetattr(ends[1], TCSANOW, &modes);
  copy_window_size(model, ends[0]);
  return true;
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count >= 0) bytes.remove_prefix(count);
    if (count >= 0 || errno == EINTR) continue;
    if (errno != EAGAIN) return false;
    pollfd writable{file, POLLOUT, 0};
    poll(&writable, 1, -1);
  }
  return true;
}

}  // namespace

OutputTap::Channel OutputTap::open_channel(int ours) {
  std::array<int, 2> ends{};
  if (!open_terminal_like(ours, ends) && pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Error("cannot make a pipe: {}", std::strerror(errno));
  fcntl(ends[0], F_SETFL, O_NONBLOCK);
  return {ours, ends[0], ends[1]};
}

OutputTap::OutputTap() : channels_{open_channel(STDOUT_FILENO)} {
  if (!are_one_file(STDOUT_FILENO, STDERR_FILENO)) channels_.push_back(open_channel(STDERR_FILENO));
  thread_ = std::jthread([this] { relay(); });
}

OutputTap::~OutputTap() {
  is_finished_ = true;
  thread_ = {};
  for (const Channel& channel : channels_) {
    close(channel.read_end);
    close(channel.write_end);
  }
}

std::string OutputTap::finish() {
  is_finished_ = true;
  thread_ = {};
  return log_.text();
}

bool OutputTap::pass_on_some(Channel& channel) {
  std::array<char, 1 << 16> block;
  const ssize_t count = read(channel.read_end, block.data(), block.size());
  if (count <= 0) return false;
  const std::string_view bytes(block.data(), count);
  log_.append(bytes);
  // Whoever read our output has gone, and the command learns it as it would have.
  if (!write_all(channel.ours, bytes)) close(std::exchange(channel.read_end, -1));
  return true;
}

void OutputTap::relay() {
  sigset_t broken_pipe;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);
  while (!is_finished_) {
    std::array<pollfd, 2> readable = {
        {{channels_.front().read_end, POLLIN, 0}, {channels_.back().read_end, POLLIN, 0}}};
    poll(readable.data(), channels_.size(), 50);
    for (Channel& channel : channels_) {
      copy_window_size(channel.ours, channel.read_end);
      pass_on_some(channel);
    }
  }
  // More than a pipe holds, but not all that a daemon may go on writing.
  constexpr int kLastReads = 256;
  for (Channel& channel : channels_) {
    for (int round = 0; round < kLastReads && pass_on_some(channel); ++round) {
    }
  }
}

}  // namespace cuda_doctor::watch
