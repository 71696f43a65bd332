#pragma once

#include <vector>

#include "binary/byte_source.h"
#include "binary/module.h"

namespace cuda_doctor::binaries {

enum class Codec { none, lz4, zstd };

struct FatbinEntry {
  DeviceImage image;  // without its kernels, which are in the payload
  Codec codec = Codec::none;
  std::uint64_t unpacked_size = 0;
  ByteSource payload{std::string_view()};
};

using FatbinContainer = std::vector<FatbinEntry>;

// The containers that lie end to end in a section or a .fatbin file. Reads their headers only.
// Throws Error.
std::vector<FatbinContainer> read_fatbin_headers(const ByteSource& source);

}  // namespace cuda_doctor::binaries
