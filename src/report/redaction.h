#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace cuda_doctor {

// Who made a report, and where.
struct Identity {
  std::vector<std::string> homes;
  std::vector<std::string> users;
  std::vector<std::string> hosts;
};

Identity current_identity();

// Without home folders, user and host names, GPU serial numbers and secrets, in any field.
Report redacted(const Report& report, const Identity& identity);

// Only the secrets are removed, so the result is the same on every machine.
std::string without_secrets(std::string text);

}  // namespace cuda_doctor
