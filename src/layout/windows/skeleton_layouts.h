#pragma once

#include <functional>
#include <string>
#include <vector>

#include "layout/layout.h"
#include "layout/windows/record_dump.h"
#include "layout/windows/skeleton.h"

namespace cuda_doctor {

// Runs record_dump_command() on a source, and returns what it printed.
using RecordDumper = std::function<std::string(Abi, const std::string& source)>;

// For each skeleton, the layouts of its classes, from one run of clang. Throws Error.
std::vector<std::vector<Layout>> lay_out(const std::vector<Skeleton>& skeletons, Abi abi,
                                         const RecordDumper& dump);

}  // namespace cuda_doctor
