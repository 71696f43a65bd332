#pragma once

#include <vector>

#include "binary/type_graph.h"
#include "layout/layout.h"

namespace cuda_doctor {

// The hazards that a type has by its own bases and members, as the host's graph shows them.
std::vector<Hazard> hazards_of(const TypeGraph& graph, const Record& record);

}  // namespace cuda_doctor
