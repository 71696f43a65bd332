#pragma once

#include <string_view>

namespace cuda_doctor {

std::string_view tool_version();

}  // namespace cuda_doctor
