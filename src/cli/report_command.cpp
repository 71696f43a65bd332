#include "cli/commands.h"
#include "util/error.h"

namespace cuda_doctor {

CommandRunner define_report(CLI::App& /*command*/) {
  return []() -> int { throw Error("report is not implemented"); };
}

}  // namespace cuda_doctor
