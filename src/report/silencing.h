#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.h"

namespace cuda_doctor {

struct Silencing {
  std::vector<RuleId> ignored_rules;
  std::optional<Report> baseline;  // anchored
};

// Moves to `silenced` the findings of an anchored report that an ignored rule, a comment in the
// source or the baseline covers. Throws Error for a comment that names no known rule.
void silence(Report& report, const Silencing& silencing);

// For each of `findings`, whether one of `earlier` stands for it. None stands for two, nor for a
// finding that has become more severe.
std::vector<bool> seen_before(const std::vector<Finding>& findings,
                              const std::vector<Finding>& earlier);

}  // namespace cuda_doctor
