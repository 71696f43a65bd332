#pragma once

#include <optional>
#include <string>

#include "compile/context.h"
#include "project/probed_toolchain.h"
#include "project/request.h"
#include "report/report.h"

namespace cuda_doctor {

class ProjectScanner;

struct ProjectResult {
  Findings findings;
  ProjectToolchain toolchain;
  std::optional<Shard> shard;
  std::optional<std::string> plain_nvcc;  // why nvcc's steps were not replayed
};

// `check` of sources or of a whole project. Throws Error for a wrong request.
ProjectResult check_project(const ProjectRequest& request, const CheckContext& context);

// The same with a scanner that knows some of the files already.
ProjectResult check_project(const ProjectRequest& request, const CheckContext& context,
                            ProjectScanner& scanner);

// Adds to `merged` what only shows between the files of different shards, and counts afresh.
void judge_shards_together(const std::vector<Report>& shards, Report& merged);

}  // namespace cuda_doctor
