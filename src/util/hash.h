#pragma once

#include <string>
#include <string_view>

namespace cuda_doctor {

// 32 hexadecimal digits, the same on every machine and in every release.
std::string hash_of(std::string_view bytes);

}  // namespace cuda_doctor
