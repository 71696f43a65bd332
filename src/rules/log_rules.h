#pragma once

#include <optional>
#include <vector>

#include "model/report.h"
#include "rules/log_digest.h"

namespace cuda_doctor::logs {

struct Verdict {
  // The root cause, then causes that are independent of it. With `unknown` alone, at most a note.
  std::vector<Finding> findings;
  std::optional<Event> unknown;  // the first real error, if no rule knows it
  std::optional<Event> first_error;
};

Verdict judge(const Digest& digest);

// The verdict as a report. `path` is "-" for standard input.
Report explain(const Digest& digest, const std::string& path);

}  // namespace cuda_doctor::logs
