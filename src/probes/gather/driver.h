#pragma once

#include "probes/gather/workbench.h"

namespace cuda_doctor {

// Asks through a small program, since a static executable cannot load the driver's library. Only
// that program is cached, never its answer.
Driver ask_driver(GpuMode mode, Workbench& bench);

}  // namespace cuda_doctor
