#include "collect/log/diagnose.h"

#include "util/text.h"

namespace cuda_doctor {

OutputDiagnosis diagnose_output(std::string_view output) {
  for (const std::string_view line : split_lines(output)) {
    if (contains(line, "error") || contains(line, "fatal")) return {{}, std::string(line)};
  }
  return {};
}

}  // namespace cuda_doctor
