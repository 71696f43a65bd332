#pragma once

#include <map>
#include <string>
#include <vector>

#include "binary/type_graph.h"
#include "layout/stub.h"

namespace cuda_doctor {

struct KernelSignatures {
  std::map<std::string, const std::vector<TypeUse>*> by_device_name;
  std::vector<std::string> host_only;  // templates that host code alone instantiates
};

// The host's parameter types for each kernel. The stub is written by the device pass; where host
// code instantiates a template with other types, as for a lambda with other captures, those count.
KernelSignatures match_kernel_signatures(const HostTypes& host, const Stub& stub);

}  // namespace cuda_doctor
