#pragma once

#include <string>

#include "logs/digest.h"

namespace cuda_doctor::logs {

// Reads a file, or standard input for "-". Throws Error if it cannot be read or is not a log.
Digest scan_file(const std::string& path);

}  // namespace cuda_doctor::logs
