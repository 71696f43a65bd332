#include "toolchain/compile_command.h"

#include "util/files.h"

namespace cuda_doctor {

std::string CompileCommand::variable(const std::string& name) const {
  const auto own = environment.find(name);
  return own != environment.end() ? own->second : environment_variable(name);
}

}  // namespace cuda_doctor
