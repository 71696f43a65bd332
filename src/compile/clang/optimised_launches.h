#pragma once

#include "compile/workspace.h"
#include "kernels/launch/host_launch.h"

namespace cuda_doctor {

// Added last to clang's flags: it writes the LLVM IR that optimised_launches() takes.
Words unoptimised_ir_flags();

// Has `clang` optimise host code that has markers, and reads its launches. Leaves `sites` empty.
// Throws as Workspace::run does.
HostLaunches optimised_launches(const std::string& clang, std::string_view marked_ir,
                                const Workspace& workspace);

}  // namespace cuda_doctor
