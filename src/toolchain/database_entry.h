#pragma once

#include <set>
#include <string>

#include "toolchain/languages.h"

namespace cuda_doctor {

enum class Compiler {
  nvcc,          // compiles CUDA
  nvcc_as_host,  // passes a C or C++ file on to the host compiler
  clang,         // compiles CUDA
  host,
  unsupported,  // CUDA, by something else
};

struct DatabaseEntry {
  CompileCommand command;  // with response files and nvcc's variables expanded
  Compiler compiler = Compiler::host;
  std::string target;   // empty if the build system does not tell
  std::string problem;  // why it cannot be checked, if that is plain already
  Language language = Language::unknown;
  std::set<std::string> programs;  // those that it was seen to be linked into

  bool is_cuda() const { return compiler == Compiler::nvcc || compiler == Compiler::clang; }
  Dialect dialect() const {
    return compiler == Compiler::nvcc || compiler == Compiler::nvcc_as_host ? Dialect::nvcc
                                                                            : Dialect::host;
  }
};

// What kind of compilation a command is, by the name of its program.
DatabaseEntry describe_command(const CompileCommand& command);

// The same for a command that is known to be `invocation`.
DatabaseEntry describe_invocation(CompileCommand command, const Invocation& invocation);

}  // namespace cuda_doctor
