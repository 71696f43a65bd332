#pragma once

#include <string>
#include <string_view>

namespace cuda_doctor::logs {

// Removes the whole characters from `bytes` and gives them as UTF-8, with U+FFFD for a bad one.
using Decoder = std::string (*)(std::string& bytes);

// For the encoding that a byte-order mark at the start names. Null means UTF-8.
Decoder decoder_for(std::string_view start);

}  // namespace cuda_doctor::logs
