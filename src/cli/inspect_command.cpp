#include "cli/commands.h"
#include "util/error.h"

namespace cuda_doctor {

CommandRunner define_inspect(CLI::App& /*command*/) {
  return []() -> int { throw Error("inspect is not implemented"); };
}

}  // namespace cuda_doctor
