#pragma once

#include <string>
#include <vector>

#include "collect/context.h"
#include "collect/project/selection.h"
#include "model/report.h"

namespace cuda_doctor {

// What the probes should run under to stand for this project.
struct ProjectToolchain {
  std::vector<std::string> nvccs;
  std::vector<std::vector<std::string>> flag_sets;
};

// Checks sources or a whole project, and adds to `report`. Throws Error for a wrong request.
ProjectToolchain check_project(const ProjectRequest& request, const CheckContext& context,
                               Report& report);

}  // namespace cuda_doctor
