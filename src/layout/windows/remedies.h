#pragma once

#include <string>
#include <vector>

#include "layout/windows/skeleton_layouts.h"

namespace cuda_doctor {

struct Advice {
  std::string cause;  // what the first fix takes away
  std::vector<Fix> fixes;
};

// For the last class of each skeleton: the changes after which MSVC and device code were seen to
// agree on it.
std::vector<Advice> try_remedies(const std::vector<Skeleton>& faulty, const RecordDumper& dump);

}  // namespace cuda_doctor
