#pragma once

#include <string>
#include <vector>

#include "definitions/definition_facts.h"
#include "kernels/kernel_facts.h"
#include "layout/layout.h"
#include "layout/windows/windows_facts.h"
#include "toolchain/compile_command.h"

namespace cuda_doctor {

// A function or variable that one file offers to others, and the classes in its type.
struct ExportedFunction {
  std::string symbol;
  std::vector<std::string> types;  // by identity
};

// What is needed to compare a file's host code with other files'.
struct HostFacts {
  std::vector<HostRecord> records;  // those that the code uses
  std::vector<ExportedFunction> functions;
  std::vector<std::string> undefined_symbols;
};

// What compiling one source file showed.
struct UnitScan {
  enum class Outcome {
    compiled,
    rejected,  // a compiler refused the code or the flags: see `output`
    fault,     // a hang, a crash, a full disk: nothing is known, see `why`
  };

  Outcome outcome = Outcome::fault;
  std::string output;
  std::string why;
  bool timed_out = false;
  std::vector<std::string> archs;
  std::vector<std::string> kernels;  // demangled
  std::vector<CrossingType> types;   // once for each architecture
  std::vector<NotChecked> gaps;      // kernels or types of a compiled file that were not compared
  std::vector<std::string> images;   // "sm_80" is machine code, "compute_80" PTX
  std::vector<std::string> host_only_kernels;  // templates that only host code instantiates
  std::vector<std::string> sources;            // the files read, but for system and toolkit headers
  std::vector<std::string> unread_macros;      // defined on the command line, named in no file
  std::string fallback;                        // why nvcc's steps were not replayed, if so

  HostFacts host;
  KernelFacts kernel_facts;
  DefinitionFacts definitions;
  WindowsFacts windows;
};

}  // namespace cuda_doctor
