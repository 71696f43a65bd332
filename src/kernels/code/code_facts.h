#pragma once

#include <string>
#include <vector>

#include "finding/quoted_line.h"

namespace cuda_doctor {

struct FaultLines {
  QuotedLine launch;
  QuotedLine in_kernel;
};

// A function or variable that device code uses and its own file does not define.
struct DeviceNeed {
  std::string symbol;
  std::string root;  // a kernel that reaches it, or a function that other files may call
  Location use;
  bool from_kernel = false;
  bool is_variable = false;
  FaultLines lines;
};

// A kernel that does nothing, or only fails, on some architectures.
struct HollowKernel {
  std::string symbol;
  Location location;
  std::vector<std::string> empty_on;
  std::vector<std::string> traps_on;
  std::vector<std::string> works_on;
  Location guard;  // a conditional on the architecture that empties it, if one was found
  FaultLines lines;
};

// A call that nvcc dropped, because its target exists only on the host.
struct HostCall {
  std::string callee;
  std::string kernel;
  Location call;  // or the nearest place in the project's files

  FaultLines lines;
};

// What ptxas refused, as the architecture lacks it.
struct MissingFeature {
  std::string arch;
  std::string complaint;
  std::string needed_arch;  // empty if ptxas names none
  std::string kernel;
  Location location;
  FaultLines lines;
};

// Of the device code of one file, over all of its architectures.
struct CodeFacts {
  bool is_relocatable = false;
  bool hides_template_stubs = false;     // the host's functions for kernel templates are static
  std::vector<std::string> definitions;  // sorted symbols of device functions and variables
  std::vector<std::string> kernel_templates;  // sorted symbols of the instances that it has
  std::vector<DeviceNeed> needs;
  std::vector<HollowKernel> hollow_kernels;
  std::vector<HostCall> host_calls;
  std::vector<MissingFeature> missing_features;
};

}  // namespace cuda_doctor
