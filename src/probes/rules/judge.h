#pragma once

#include <span>
#include <vector>

#include "probes/rules/intent.h"

namespace cuda_doctor {

void judge_probes(const std::vector<TargetFacts>& targets, const Machine& machine,
                  const CheckIntent& intent, Findings& findings);

void judge_windows_layouts(const std::vector<WindowsLayout>& layouts, Findings& findings);

// The parts of judge_probes. A `row` is the cells of one probe on `target`.
void judge_layout_row(const TargetFacts& target, std::span<const ProbeCell> row,
                      const Machine& machine, const CheckIntent& intent, Findings& findings);
void judge_gpu_runs(const std::vector<TargetFacts>& targets, const Machine& machine,
                    const CheckIntent& intent, Findings& findings);

}  // namespace cuda_doctor
