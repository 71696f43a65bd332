#pragma once

#include "kernels/kernel_facts.h"
#include "util/json.h"

namespace cuda_doctor {

// Saved shards hold these, so a field may be added but not renamed.
void to_json(Json& json, const KernelFacts& facts);
void from_json(const Json& json, KernelFacts& facts);

}  // namespace cuda_doctor
