#pragma once

#include <optional>
#include <string>
#include <vector>

#include "binary/byte_source.h"

namespace cuda_doctor::binaries {

struct ArchiveMember {
  std::string name;
  std::optional<ByteSource> content;  // none in a thin archive, where the name is a path
};

// The members of a static library, as ranges of it: nothing is copied. Throws Error.
std::vector<ArchiveMember> read_static_library(const ByteSource& source);

}  // namespace cuda_doctor::binaries
