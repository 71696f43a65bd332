#pragma once

#include <string>
#include <vector>

#include "inspect/question.h"
#include "report/report.h"

namespace cuda_doctor::binaries {

// `inspect`, for files and folders. Throws Error for one that cannot be opened.
Report inspect(const std::vector<std::string>& paths, const Question& question);

// `env`, for an interpreter or the folder of an environment; the active one if `where` is empty.
// Without GPUs in the question, it is about this machine's. Throws Error.
Report inspect_environment(const std::string& where, Question question);

}  // namespace cuda_doctor::binaries
