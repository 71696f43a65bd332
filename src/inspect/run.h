#pragma once

#include <string>
#include <vector>

#include "inspect/question.h"
#include "report/report.h"

namespace cuda_doctor::binaries {

// `inspect`, for files and folders. Throws Error for one that cannot be opened.
Report inspect(const std::vector<std::string>& paths, const Question& question);

}  // namespace cuda_doctor::binaries
