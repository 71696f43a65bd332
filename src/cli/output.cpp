#include "cli/output.h"

#include <unistd.h>

#include <algorithm>

#include "report/json_format.h"
#include "report/text_format.h"
#include "util/error.h"
#include "util/version.h"

namespace cuda_doctor {

void add_output_options(CLI::App& command, OutputOptions& options) {
  command.add_option("--format", options.format, "Format of the report")
      ->check(CLI::IsMember({"text", "json"}));
  command.add_option("-o,--output", options.output, "Write the report to this file");
  command.add_option("--fail-on", options.fail_on, "Exit 1 from this severity on")
      ->check(CLI::IsMember({"note", "warning", "error", "never"}));
  command.add_flag("-v,--verbose", options.verbose, "Show notes in full");
}

void prepare_output(OutputOptions& options) {
  if (options.fail_on.empty()) options.fail_on = "error";
}

int deliver(Report report, const OutputOptions& options) {
  std::ranges::stable_sort(report.findings, std::greater(), &Finding::severity);
  report.version = tool_version();
  report.fail_on =
      options.fail_on == "never" ? std::nullopt : std::optional(parse_severity(options.fail_on));
  const TextStyle style{options.output.empty() && use_colour(), options.verbose};
  const std::string text =
      options.format == "json" ? json_document(report_to_json(report)) : render_text(report, style);
  if (options.output.empty()) {
    write_standard_output(text);
  } else {
    write_file_atomically(options.output, text);
  }
  return static_cast<int>(status_of(report));
}

bool use_colour() {
  return isatty(STDOUT_FILENO) != 0 && environment_variable("NO_COLOR").empty() &&
         environment_variable("TERM") != "dumb";
}

void write_standard_output(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: {}", std::generic_category().message(errno));
  }
}

}  // namespace cuda_doctor
