#pragma once

#include <optional>
#include <vector>

#include "finding/finding.h"
#include "logs/digest.h"

namespace cuda_doctor::logs {

struct Verdict {
  // The root cause, then causes that are independent of it. With `unknown` alone, at most a note.
  std::vector<Finding> findings;
  std::optional<Event> unknown;  // the first real error, if no rule knows it
  std::optional<Event> first_error;
  std::optional<Event> root;  // what the first finding was made from, if that is a cause
};

Verdict judge(const Digest& digest);

// Leaves the errors that may have another cause than these.
void drop_explained(const std::vector<Finding>& causes, Digest& digest);

}  // namespace cuda_doctor::logs
