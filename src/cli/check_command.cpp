#include "cli/commands.h"
#include "util/error.h"

namespace cuda_doctor {

CommandRunner define_check(CLI::App& /*command*/, const std::vector<std::string>& /*flags*/) {
  return []() -> int { throw Error("check is not implemented"); };
}

}  // namespace cuda_doctor
