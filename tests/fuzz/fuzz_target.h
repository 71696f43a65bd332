#pragma once

#include <cstdint>
#include <string_view>

#include "util/error.h"

namespace cuda_doctor::binaries {

// Each target defines this. An Error is the right answer to bad input; anything else is a bug.
void fuzz(std::string_view bytes);

}  // namespace cuda_doctor::binaries

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    cuda_doctor::binaries::fuzz({reinterpret_cast<const char*>(data), size});
  } catch (const cuda_doctor::Error&) {
    return 0;
  }
  return 0;
}
