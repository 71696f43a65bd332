#pragma once

#include <string>
#include <vector>

#include "definitions/text_digests.h"
#include "ptx/module.h"

namespace cuda_doctor {

// The project's functions that the device's link merges with other files'. Without `is_relocatable`
// those are the instances of kernel templates, of which the host's link keeps one to launch.
std::vector<SharedFunction> shared_device_functions(const ptx::Module& module,
                                                    const std::string& arch, bool is_relocatable,
                                                    const Outline& outline, TextDigests& digests,
                                                    const Outline::OwnFile& own_file);

}  // namespace cuda_doctor
