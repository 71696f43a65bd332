#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "toolchain/compile_command.h"
#include "util/files.h"

namespace cuda_doctor {

enum class Compiler {
  nvcc,          // compiles CUDA
  nvcc_as_host,  // passes a C or C++ file on to the host compiler
  host,
  unsupported,  // CUDA, by something other than nvcc
};

struct DatabaseEntry {
  CompileCommand command;  // with no launcher, and response files expanded
  Compiler compiler = Compiler::host;
  std::string target;   // empty if the build system does not tell
  std::string problem;  // why it cannot be checked, if that is plain already
};

// The C, C++ and CUDA compilations that a database lists, each once. `location` is a build folder
// or the file itself. Throws Error.
std::vector<DatabaseEntry> read_compile_database(const fs::path& location);

std::vector<DatabaseEntry> parse_compile_database(std::string_view text, const fs::path& file);

DatabaseEntry describe_command(CompileCommand command);

}  // namespace cuda_doctor
