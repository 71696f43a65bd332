#pragma once

#include <functional>
#include <string>

#include "compile/unit_scan.h"
#include "exec/inputs.h"
#include "exec/process.h"
#include "util/error.h"

namespace cuda_doctor {

// A compiler refused the code or the flags. Any other failure is an Error.
struct Rejection {
  std::string output;

  std::string_view first_error() const;
  // Whether every error is about a line of source, and so will be the same next time.
  bool is_about_source() const;
};

class TimedOut : public Error {
  using Error::Error;
};

// What a compiler printed, if it succeeded. Throws Rejection, or Error for a hang or a crash.
std::string output_or_throw(const std::string& program, ProcessResult result);

// Calls `scan` on a fresh result, and turns whatever it throws into that result's outcome.
UnitScan with_outcome(Inputs& inputs, const std::function<void(UnitScan&)>& scan);

}  // namespace cuda_doctor
