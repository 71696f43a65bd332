#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/byte_source.h"

namespace cuda_doctor::binaries {

struct ArchiveMember {
  std::string name;
  std::optional<ByteSource> content;  // none in a thin archive, where the name is a path
  std::uint64_t offset = 0;           // of its header
  std::uint64_t inner_offset = 0;     // if not 0, the path is another archive's, which has it there
};

// The members of a static library, as ranges of it: nothing is copied. Throws Error.
std::vector<ArchiveMember> read_static_library(const ByteSource& source);

}  // namespace cuda_doctor::binaries
