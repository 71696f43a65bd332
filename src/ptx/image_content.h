#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cuda/architectures.h"

namespace cuda_doctor::binaries {

// What a cubin or a PTX text says of itself.
struct ImageContent {
  std::vector<std::string> kernels;
  bool has_code = false;
  std::optional<Release> toolkit;
  Arch arch;
  Release ptx_version;
  std::vector<std::string> idle_kernels;  // those that only return or trap
};

}  // namespace cuda_doctor::binaries
