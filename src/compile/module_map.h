#pragma once

#include "compile/workspace.h"

namespace cuda_doctor {

// gcc writes a C++20 module's interface into the build tree. This gives it a map of its own, by
// which it reads the build's other modules and writes that of `file` in the workspace.
void keep_modules_private(Invocation& invocation, const std::string& file,
                          const Workspace& workspace, Inputs& inputs);

}  // namespace cuda_doctor
