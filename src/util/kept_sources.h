#pragma once

#include <optional>
#include <string>

#include "util/files.h"

namespace cuda_doctor {

// A build may remove its sources before it ends, and findings are worded and silenced by their
// text. Both are safe from any thread.

// Holds the file's text for the rest of the run, up to 256 MiB in all.
void keep_source(const fs::path& file);

// What was held of a file that is gone.
std::optional<std::string> removed_source(const fs::path& file);

}  // namespace cuda_doctor
