#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/ownership.h"
#include "kernels/launch/host_launch.h"
#include "toolchain/compile_command.h"

namespace cuda_doctor {

struct MarkedSource {
  std::string text;  // empty if nvcc's files are not as expected
  std::vector<LaunchSite> sites;
};

// nvcc's host code and its stub as one file, in which launches show their values to the markers
// that read_launch_dump() knows. `ending` follows the stub.
MarkedSource mark_launches(std::string_view host_source, std::string_view stub,
                           std::string_view ending, SourcePaths& paths);

// Added after type_information_flags(): gcc inlines generously, and writes `dump`.
Words launch_dump_flags(const fs::path& dump);

}  // namespace cuda_doctor
