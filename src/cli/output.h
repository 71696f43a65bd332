#pragma once

#include <CLI/CLI.hpp>

#include <string>
#include <string_view>

#include "model/report.h"

namespace cuda_doctor {

struct OutputOptions {
  std::string format = "text";
  std::string output;
  std::string fail_on;
  bool verbose = false;
};

// Declares the options that every reporting command has.
void add_output_options(CLI::App& command, OutputOptions& options);

// Call before the work, so that a wrong option or configuration file costs no time. Throws Error.
void prepare_output(OutputOptions& options);

// Orders the findings by severity, writes the report and returns the exit code.
int deliver(Report report, const OutputOptions& options);

// Whether standard output is a terminal that wants colour.
bool use_colour();

// Throws Error unless all of it was written.
void write_standard_output(std::string_view text);

}  // namespace cuda_doctor
