#pragma once

#include <vector>

#include "toolchain/database_entry.h"
#include "util/files.h"

namespace cuda_doctor::watch {

// Where `place`, a folder or a name that ends in .json, says that a database goes. Throws Error if
// that would replace something else.
fs::path database_file(const fs::path& place);

// As a compile_commands.json. Throws Error.
void save_database(const fs::path& file, const std::vector<DatabaseEntry>& entries);

}  // namespace cuda_doctor::watch
