#pragma once

#include <string>
#include <vector>

#include "model/layout.h"

namespace cuda_doctor {

// How one source file is compiled.
struct CompileCommand {
  std::string directory;               // absolute
  std::string file;                    // absolute
  std::vector<std::string> arguments;  // the compiler, its flags and the file, as a build has them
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
  std::vector<std::string> archs;
  std::vector<std::string> kernels;  // demangled
  std::vector<CrossingType> types;   // once for each architecture
  std::vector<NotChecked> gaps;      // kernels or types of a compiled file that were not compared
};

}  // namespace cuda_doctor
