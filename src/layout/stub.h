#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor {

// A kernel or variable by its device name, and the host's way to name it.
struct Registration {
  std::string device_name;
  std::string host_expression;
  bool is_managed = false;
};

// What nvcc's `*.cudafe1.stub.c` says: it ties the host's kernels and variables to the device's.
struct Stub {
  std::vector<std::string> typedefs;  // whole declarations, which the expressions use
  std::vector<Registration> kernels;
  std::vector<Registration> variables;
};

Stub parse_stub(std::string_view text);

}  // namespace cuda_doctor
