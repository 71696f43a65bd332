#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "toolchain/database_entry.h"
#include "util/files.h"

namespace cuda_doctor {

// The C, C++ and CUDA compilations that a database lists, each once. `location` is a build folder
// or the file itself. Throws Error.
std::vector<DatabaseEntry> read_compile_database(const fs::path& location);

std::vector<DatabaseEntry> parse_compile_database(std::string_view text, const fs::path& file);

}  // namespace cuda_doctor
