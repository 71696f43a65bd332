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

// Without home folders, user and host names, GPU serial numbers and secrets, in all that people
// read. What a merge compares of a shard holds none of these, and is left as it is.
Report redacted(Report report, const Identity& identity);

}  // namespace cuda_doctor
