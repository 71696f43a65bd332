#include "cli/commands.h"
#include "util/error.h"

namespace cuda_doctor {

CommandRunner define_explain(CLI::App& /*command*/) {
  return []() -> int { throw Error("explain is not implemented"); };
}

}  // namespace cuda_doctor
