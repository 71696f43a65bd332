#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "toolchain/compile_command.h"

namespace cuda_doctor {

struct NvccStep {
  enum class Kind {
    preprocess,
    host_front_end,
    device_front_end,
    assemble,
    embed,
    host_compile,
    other
  };

  Kind kind = Kind::other;
  std::vector<std::string> arguments;

  // The argument after `option`; empty if there is none.
  std::string value_of(std::string_view option) const;
  // Of a front end: the one argument that is a file which an earlier step wrote.
  std::string preprocessed_input() const;
};

// What `nvcc -dryrun` would do.
struct NvccSteps {
  std::map<std::string, std::string> variables;  // "TOP", "_HERE_", "PATH"
  std::vector<NvccStep> steps;
  bool repeatable = true;  // no step takes a value from the user's environment
  bool replayable = true;  // every step can be started without a shell

  std::vector<const NvccStep*> of_kind(NvccStep::Kind kind) const;
};

// `environment` is what was set for nvcc beyond our own variables.
NvccSteps parse_nvcc_steps(std::string_view dryrun_output, const Variables& environment = {});

// What gets embedded: "sm_80" for machine code, "compute_80" for PTX or LTO-IR.
std::vector<std::string> embedded_images(const NvccSteps& steps);

}  // namespace cuda_doctor
