#pragma once

#include <functional>

#include "ir/module.h"

namespace cuda_doctor::ir {

// Device code with full debug information, made ready to give PTX that has only the lines of the
// project's own files, and starts each of their functions with the line of its head.
std::string ready_for_ptx(const Module& module,
                          const std::function<bool(const std::string&)>& is_own_file);

}  // namespace cuda_doctor::ir
