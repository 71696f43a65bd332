#pragma once

#include "compile/context.h"
#include "exec/process.h"
#include "project/run.h"
#include "watch/request.h"

namespace cuda_doctor::watch {

struct BuildResult {
  ProcessResult command;
  ProjectResult project;
};

// `build`. Throws Error if the command cannot be started, and Interrupted.
BuildResult check_build(const BuildRequest& request, const CheckContext& context);

}  // namespace cuda_doctor::watch
