#pragma once

#include <string>
#include <vector>

#include "binary/byte_source.h"

namespace cuda_doctor::binaries {

// Where a file holds the offset of its PE header.
inline constexpr std::size_t kPeHeaderPointer = 0x3c;

struct PeFile {
  struct Section {
    std::string name;  // cut to eight bytes: ".nv_fatb"
    std::uint32_t address = 0;
    ByteSource content;
  };

  std::string machine;
  bool is_library = false;
  std::vector<Section> sections;
  std::vector<std::string> imports;  // the DLLs that it loads, at once or on first use
};

// A 64-bit Windows program or DLL. Throws Error.
PeFile read_pe_file(const ByteSource& source);

}  // namespace cuda_doctor::binaries
