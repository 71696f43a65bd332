#pragma once

#include <vector>

#include "report/report.h"

namespace cuda_doctor {

// Leaves each shard once, in order, then the other reports, each once. Throws Error for
// shards that were not made by one split of the same sources, flags and compilers.
std::vector<Report> distinct_reports(std::vector<Report> reports);

// One report for `distinct` anchored ones, without `shard`. A missing shard is a gap.
Report merge_reports(const std::vector<Report>& distinct);

}  // namespace cuda_doctor
