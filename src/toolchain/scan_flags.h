#pragma once

#include "toolchain/invocation.h"

namespace cuda_doctor {

// A build's command, made fit for a compile that only looks: it has no inputs, outputs or phase,
// writes nothing beside the sources, and no warning stops it. What the code means stays the same.
Invocation for_scan(Invocation invocation);

// Added last to a host compile, for an object that describes its types and holds little code.
Words type_information_flags(bool is_clang);

// Added last too: gcc writes the code of each function to `dump`, and clang in place of the object.
Words body_dump_flags(bool is_clang, const std::string& dump);

// A source's or a temporary file's path for nvcc, which gives it to a shell in double quotes.
std::string path_for_nvcc(const std::string& path);

}  // namespace cuda_doctor
