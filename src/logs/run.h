#pragma once

#include <string>

#include "report/report.h"
#include "report/silencing.h"

namespace cuda_doctor::logs {

// `explain`, for a file or for standard input ("-"). A cause that `silencing` covers is still
// reported, but explains no other error. Throws Error if it is no readable log.
Report explain(const std::string& path, const Silencing& silencing = {});

}  // namespace cuda_doctor::logs
