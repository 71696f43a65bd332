#include "cli/commands.h"
#include "util/error.h"

namespace cuda_doctor {

CommandRunner define_rules(CLI::App& /*command*/) {
  return []() -> int { throw Error("rules is not implemented"); };
}

}  // namespace cuda_doctor
