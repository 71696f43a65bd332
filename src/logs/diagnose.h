#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "finding/finding.h"

namespace cuda_doctor {

struct OutputDiagnosis {
  std::optional<Finding> cause;  // the root cause, if a rule knows it
  std::string first_error;       // the first real error line; empty if there is none
  // The cause is a missing header that no known package has, so the build may yet write it.
  bool header_may_be_generated = false;
};

// What `explain` would say of a compiler's output.
OutputDiagnosis diagnose_output(std::string_view output);

}  // namespace cuda_doctor
