#pragma once

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "exec/bounded_output.h"

namespace cuda_doctor::watch {

// Stands between a command and our standard output and error, and keeps a copy. Where ours is a
// terminal, so is the command's; where both are one file, their order is kept.
class OutputTap {
 public:
  // Throws Error.
  OutputTap();
  ~OutputTap();
  OutputTap(const OutputTap&) = delete;
  OutputTap& operator=(const OutputTap&) = delete;

  // For the command.
  int output() const { return channels_.front().write_end; }
  int errors() const { return channels_.back().write_end; }

  // Passes on what is left, and returns all of it, without the middle of a flood.
  std::string finish();

 private:
  struct Channel {
    int ours = -1;
    int read_end = -1;
    int write_end = -1;
  };

  static Channel open_channel(int ours);
  bool pass_on_some(Channel& channel);
  void relay();

  std::vector<Channel> channels_;
  BoundedOutput log_{32 << 20};
  std::atomic<bool> is_finished_ = false;
  std::jthread thread_;
};

}  // namespace cuda_doctor::watch
