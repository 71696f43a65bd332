#pragma once

#include <optional>
#include <string>

#include "toolchain/compile_command.h"
#include "util/files.h"

namespace cuda_doctor::watch {

struct BuildRequest {
  Words command;
  std::optional<fs::path> cache_folder;
  std::string checks;  // differs between runs that take different facts from a file
  bool allows_up_to_date = false;
  std::string compile_database;  // the file or folder to save one to, if any
};

}  // namespace cuda_doctor::watch
