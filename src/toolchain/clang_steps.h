#pragma once

#include <string_view>

#include "cuda/architectures.h"
#include "toolchain/compile_command.h"

namespace cuda_doctor {

// What `clang -###` would do with one CUDA file. A pass is a `clang -cc1` command with no input,
// output or action, and without what only the preprocessor heeds.
struct ClangSteps {
  struct Device {
    Arch arch;
    Words pass;
    Words assembler = {"ptxas"};  // without its files
  };

  std::vector<Device> devices;
  Words host_pass;
  Words images;  // "sm_80" is machine code, "compute_80" PTX
};

ClangSteps parse_clang_steps(std::string_view output);

// clang's way to say one of nvcc's flags that a fix names. Any other text stays as it is.
std::string clang_flag_for(const std::string& nvcc_flag);

}  // namespace cuda_doctor
