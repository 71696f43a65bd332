#pragma once

#include <functional>
#include <vector>

#include "definitions/definition_facts.h"
#include "definitions/outline.h"
#include "layout/conditionals.h"

namespace cuda_doctor {

// The conditional on the architecture that a line stands under, or that gave one of its words a
// meaning.
using ArchConditional = std::function<std::optional<Directive>(const Location&)>;

// What the functions that only the host runs would do differently, were __CUDA_ARCH__ set for them
// as it is in the pass for `arch`. The texts of the lines are left out.
std::vector<ArchRead> find_arch_reads(const Outline& host, const Outline& device,
                                      const std::string& arch,
                                      const ArchConditional& conditional_at);

}  // namespace cuda_doctor
