#pragma once

#include <map>
#include <string>
#include <vector>

namespace cuda_doctor {

using Words = std::vector<std::string>;
using Variables = std::map<std::string, std::string>;

// How one source file is compiled.
struct CompileCommand {
  std::string directory;  // absolute
  std::string file;       // absolute
  Words arguments;        // the compiler, its flags and the file, as a build has them
  Variables environment;  // what the command itself sets
  Words launcher;         // a program in front of the compiler that may change what it does

  // As the compiler sees it.
  std::string variable(const std::string& name) const;

  auto operator<=>(const CompileCommand&) const = default;  // NOLINT(modernize-use-nullptr)
};

}  // namespace cuda_doctor
