#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "util/files.h"

namespace cuda_doctor {

struct Command {
  std::vector<std::string> arguments;
  fs::path directory;                              // empty: the current one
  std::map<std::string, std::string> environment;  // set over the inherited variables
  std::chrono::seconds time_limit{120};
};

struct ProcessResult {
  enum class End { exited, signalled, timed_out, not_started };

  End end = End::not_started;
  int code = 0;        // the exit status, signal number, time limit or errno, following `end`
  std::string output;  // standard output and error together; the middle of a flood is left out

  bool succeeded() const { return end == End::exited && code == 0; }
  // Completes "nvcc ...": "exited with status 1", "did not finish in 120 s".
  std::string describe_end() const;
};

// As exec takes them. They point into `strings`.
std::vector<char*> c_strings(const std::vector<std::string>& strings);

// Runs in the C locale, in a process group of its own, none of which outlives the call.
// Throws Interrupted.
ProcessResult run_process(const Command& command);

}  // namespace cuda_doctor
