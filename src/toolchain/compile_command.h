#pragma once

#include <string>
#include <vector>

namespace cuda_doctor {

// How one source file is compiled.
struct CompileCommand {
  std::string directory;               // absolute
  std::string file;                    // absolute
  std::vector<std::string> arguments;  // the compiler, its flags and the file, as a build has them
};

}  // namespace cuda_doctor
