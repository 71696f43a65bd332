#pragma once

#include <CLI/CLI.hpp>

#include <string>

#include "model/report.h"

namespace cuda_doctor {

struct OutputOptions {
  std::string format = "text";
};

// Declares the options that every reporting command has.
void add_output_options(CLI::App& command, OutputOptions& options);

// Call before the work, so that a wrong option or configuration file costs no time. Throws Error.
void prepare_output(OutputOptions& options);

// Orders the findings by severity, writes the report and returns the exit code.
int deliver(Report report, const OutputOptions& options);

}  // namespace cuda_doctor
