#pragma once

#include <string_view>

#include "exec/process.h"
#include "probes/probe.h"

namespace cuda_doctor {

// The lines that the headers in probes/include print. Other lines are the probe's own affair.
ProbeRun read_probe_run(const ProcessResult& result);

// The lines of probes/ask-driver.c.
Driver read_driver_answer(std::string_view output);

}  // namespace cuda_doctor
