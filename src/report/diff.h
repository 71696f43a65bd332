#pragma once

#include <string>

#include "report/report.h"

namespace cuda_doctor {

// A report whose findings are those that only `after` has, and whose `differences` section and
// table list all that differs. Both are anchored; the names head the table's columns.
Report diff_reports(const Report& before, const Report& after, const std::string& before_name,
                    const std::string& after_name);

}  // namespace cuda_doctor
