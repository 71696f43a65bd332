#pragma once

#include <string_view>

#include "ptx/image_content.h"

namespace cuda_doctor::binaries {

// The version, the target and the kernels that the text defines. Throws Error if it is not PTX.
ImageContent read_ptx(std::string_view text);

}  // namespace cuda_doctor::binaries
