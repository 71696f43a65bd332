#pragma once

#include <CLI/CLI.hpp>

#include <optional>
#include <string>
#include <vector>

#include "inspect/question.h"

namespace cuda_doctor {

// The machine that binaries are meant for.
struct TargetOptions {
  std::vector<std::string> gpus;
  std::optional<std::string> driver;

  // Throws Error.
  binaries::Question question() const;
};

void add_target_options(CLI::App& command, TargetOptions& options);

}  // namespace cuda_doctor
