#pragma once

#include <span>
#include <vector>

#include "rules/toolchain/verdicts.h"

namespace cuda_doctor {

void judge_probes(const std::vector<TargetFacts>& targets, const Machine& machine,
                  const CheckIntent& intent, Verdicts& verdicts);

void judge_windows_layouts(const std::vector<WindowsLayout>& layouts, Verdicts& verdicts);

// The parts of judge_probes. A `row` is the cells of one probe on `target`.
void judge_layout_row(const TargetFacts& target, std::span<const ProbeCell> row,
                      const Machine& machine, const CheckIntent& intent, Verdicts& verdicts);
void judge_gpu_runs(const std::vector<TargetFacts>& targets, const Machine& machine,
                    const CheckIntent& intent, Verdicts& verdicts);

}  // namespace cuda_doctor
