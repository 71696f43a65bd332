#pragma once

#include <vector>

#include "toolchain/compile_database.h"
#include "util/privacy/known_secrets.h"

namespace cuda_doctor {

// Of every command, since a compiler may quote one that no finding shows.
KnownSecrets secrets_of_commands(const std::vector<DatabaseEntry>& entries);

}  // namespace cuda_doctor
