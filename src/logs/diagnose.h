#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "finding/finding.h"

namespace cuda_doctor {

struct OutputDiagnosis {
  std::optional<Finding> cause;  // the root cause, if a rule knows it
  std::string first_error;       // the first real error line; empty if there is none
};

// What `explain` would say of a compiler's output.
OutputDiagnosis diagnose_output(std::string_view output);

struct CompilerError {
  std::string text;
  std::optional<Location> place;
  std::optional<Finding> cause;
  bool is_guess = false;      // it may be no more than the result of the errors before it
  bool is_own_fault = false;  // with its own fix, and not one of many that one fault brings on
  // For a header that is missing or was removed: whether a known package has or had it, so that
  // the build will not yet write it, and the header that took its place.
  std::string header;
  bool header_is_known = false;
  std::string successor;
};

// Every error in the output of one compile: the root cause first, then the others in order.
std::vector<CompilerError> diagnose_errors(std::string_view output);

}  // namespace cuda_doctor
