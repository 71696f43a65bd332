#pragma once

#include "util/files.h"

namespace cuda_doctor::watch {

// Both are false for a file that cannot be read as one of these.

// Of an object, an archive or a shared library.
bool holds_device_code(const fs::path& file);

// LeakSanitizer fails in a program that is traced.
bool checks_for_leaks(const fs::path& program);

}  // namespace cuda_doctor::watch
