#pragma once

#include <optional>
#include <vector>

#include "model/binary.h"
#include "model/report.h"

namespace cuda_doctor::binaries {

enum class HostProcess { none, jvm, python };

// Where the files are meant to run.
struct Question {
  std::vector<int> gpus;
  std::optional<Release> driver;
  HostProcess host = HostProcess::none;
  bool list_kernels = false;
};

Report judge(const Inventory& inventory, const Question& question);

}  // namespace cuda_doctor::binaries
