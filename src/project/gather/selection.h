#pragma once

#include <string>
#include <vector>

#include "project/request.h"
#include "toolchain/compile_database.h"

namespace cuda_doctor {

struct Selection {
  std::vector<DatabaseEntry> entries;  // ordered by file
  bool project_has_cuda = false;
};

// Throws Error for a request that is wrong.
Selection select_entries(const ProjectRequest& request);

}  // namespace cuda_doctor
