#include "exec/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "exec/bounded_output.h"
#include "exec/interrupt.h"

namespace cuda_doctor {
namespace {

using End = ProcessResult::End;

std::vector<std::string> child_environment(std::map<std::string, std::string> variables) {
  variables.emplace("LC_ALL", "C");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const char* equals = std::strchr(*entry, '=');
    if (equals != nullptr) variables.emplace(std::string(*entry, equals - *entry), equals + 1);
  }
  std::vector<std::string> entries;
  entries.reserve(variables.size());
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

class Child {
 public:
  explicit Child(const Command& command) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      start_error_ = errno;
      return;
    }
    output_ = ends[0];
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    if (!command.directory.empty()) {
      posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const std::vector<std::string> variables = child_environment(command.environment);
    start_error_ = posix_spawnp(&pid_, command.arguments.at(0).c_str(), &actions, &attributes,
                                c_strings(command.arguments).data(), c_strings(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
  }

  // The leader is reaped last, so its id still names this group when the group is killed.
  ~Child() {
    if (start_error_ == 0) {
      kill(-pid_, SIGKILL);
      BoundedOutput discarded;
      // The pipe closes when the last writer has died and can no longer make a file.
      for (int round = 0; round < 40 && output_ >= 0; ++round) read_some(discarded, 50);
      waitpid(pid_, nullptr, 0);
    }
    if (output_ >= 0) close(output_);
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  int start_error() const { return start_error_; }

  bool read_some(BoundedOutput& output, int wait_ms) {
    if (output_ < 0) {
      std::this_thread::sleep_for(std::chrono::microseconds(10 * wait_ms));
      return false;
    }
    pollfd watched{output_, POLLIN, 0};
    if (poll(&watched, 1, wait_ms) <= 0) return false;
    std::array<char, 1 << 16> block;
    const ssize_t count = read(output_, block.data(), block.size());
    if (count == 0) close(std::exchange(output_, -1));
    if (count > 0) output.append({block.data(), static_cast<std::size_t>(count)});
    return count > 0;
  }

  std::optional<ProcessResult> ended() const {
    siginfo_t info{};
    waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == 0) return std::nullopt;
    kill(-pid_, SIGKILL);
    return ProcessResult{info.si_code == CLD_EXITED ? End::exited : End::signalled, info.si_status};
  }

 private:
  pid_t pid_ = 0;
  int output_ = -1;
  int start_error_ = 0;
};

}  // namespace

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::string ProcessResult::describe_end() const {
  switch (end) {
    case End::exited:
      return fmt::format("exited with status {}", code);
    case End::signalled:
      return fmt::format("was killed by signal {} ({})", code, strsignal(code));
    case End::timed_out:
      return fmt::format("did not finish within the time limit of {} s", code);
    case End::not_started:
      break;
  }
  return fmt::format("could not be started: {}", std::generic_category().message(code));
}

ProcessResult run_process(const Command& command) {
  throw_if_interrupted();
  Child child(command);
  if (child.start_error() != 0) return {End::not_started, child.start_error()};

  const auto deadline = std::chrono::steady_clock::now() + command.time_limit;
  BoundedOutput output;
  while (true) {
    child.read_some(output, 50);
    throw_if_interrupted();
    if (std::optional<ProcessResult> result = child.ended()) {
      while (std::chrono::steady_clock::now() < deadline && child.read_some(output, 0)) {
      }
      result->output = output.text();
      return *result;
    }
    if (std::chrono::steady_clock::now() >= deadline) {
      return {End::timed_out, static_cast<int>(command.time_limit.count()), output.text()};
    }
  }
}

}  // namespace cuda_doctor
