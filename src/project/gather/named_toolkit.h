#pragma once

#include <set>
#include <string>
#include <vector>

#include "compile/context.h"
#include "project/request.h"
#include "toolchain/compile_database.h"
#include "toolchain/toolkit.h"

namespace cuda_doctor {

Toolkit toolkit_of(const std::string& nvcc, const CheckContext& context);

// With --nvcc, makes the commands that name another toolkit's headers read the named one's. Returns
// the host files that may now read other headers than in their own build.
std::set<std::string> move_to_named_toolkit(const ProjectRequest& request,
                                            const CheckContext& context,
                                            std::vector<DatabaseEntry>& entries);

}  // namespace cuda_doctor
