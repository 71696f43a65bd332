#include <unistd.h>

#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "logs/run.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

struct ExplainOptions {
  std::string log;
  OutputOptions output;
};

int run_explain(ExplainOptions& options) {
  prepare_output(options.output);
  if (options.log.empty() && isatty(STDIN_FILENO) != 0) {
    throw Error("explain needs a log: name a file, or use `make 2>&1 | cuda-doctor explain -`");
  }
  const std::string path = options.log.empty() ? "-" : options.log;
  Report report = logs::explain(path, options.output.silencing);
  if (report.summary.lines == 0U && report.not_checked.empty()) {
    throw Error("{} is empty; errors go to standard error, so save a log with `2>&1`",
                path == "-" ? "standard input" : path);
  }
  return deliver(std::move(report), options.output);
}

}  // namespace

CommandRunner define_explain(CLI::App& command) {
  auto options = std::make_shared<ExplainOptions>();
  command.add_option("log", options->log, "The output of a build or a run; - for standard input")
      ->type_name("LOG");
  add_output_options(command, options->output);
  return [options] { return run_explain(*options); };
}

}  // namespace cuda_doctor
