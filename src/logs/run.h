#pragma once

#include <string>

#include "report/report.h"

namespace cuda_doctor::logs {

// `explain`, for a file or for standard input ("-"). Throws Error if it is no readable log.
Report explain(const std::string& path);

}  // namespace cuda_doctor::logs
