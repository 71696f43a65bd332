#pragma once

#include <CLI/CLI.hpp>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cli/output_file.h"
#include "report/formats.h"
#include "report/report.h"
#include "report/silencing.h"

namespace cuda_doctor {

struct OutputOptions {
  struct Destination {
    std::string format;
    std::string file;  // empty: standard output
    std::shared_ptr<OutputFile> output;
  };

  // As given.
  const CLI::App* command = nullptr;
  Destination main;
  std::vector<std::string> saves;
  std::string fail_on;
  std::vector<std::string> ignore;
  std::string baseline;
  std::string configuration;
  bool no_configuration = false;
  bool no_redact = false;

  // Completed by prepare_output().
  std::vector<Destination> destinations;
  Silencing silencing;
  RenderOptions render;
};

// Declares the options that every reporting command has.
void add_output_options(CLI::App& command, OutputOptions& options);

// Call before the work, so that a wrong option or configuration file costs no time. Throws Error.
void prepare_output(OutputOptions& options);

// Silences and orders the findings, writes the report and returns the exit code.
int deliver(Report report, const OutputOptions& options);

// Whether standard output is a terminal that wants colour.
bool use_colour();

// Throws Error unless all of it was written.
void write_standard_output(std::string_view text);

}  // namespace cuda_doctor
