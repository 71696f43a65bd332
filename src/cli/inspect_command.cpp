#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target_options.h"
#include "inspect/run.h"

namespace cuda_doctor {
namespace {

struct InspectOptions {
  std::vector<std::string> files;
  TargetOptions target;
  std::string loaded_by;
  bool list_kernels = false;
  OutputOptions output;
};

binaries::Question inspect_question(const InspectOptions& options) {
  using binaries::HostProcess;
  binaries::Question question = options.target.question();
  question.list_kernels = options.list_kernels;
  if (options.loaded_by == "jvm") question.host = HostProcess::jvm;
  if (options.loaded_by == "python") question.host = HostProcess::python;
  return question;
}

}  // namespace

CommandRunner define_inspect(CLI::App& command) {
  const auto options = std::make_shared<InspectOptions>();
  command.add_option("FILE", options->files, "Programs, libraries, objects, packages or folders")
      ->required();
  add_target_options(command, options->target);

  command.add_option("--loaded-by", options->loaded_by, "The process that loads the library")
      ->check(CLI::IsMember({"jvm", "python"}));
  command.add_flag("--kernels", options->list_kernels, "List every kernel with its images");
  add_output_options(command, options->output);
  return [options] {
    const binaries::Question question = inspect_question(*options);
    prepare_output(options->output);

    return deliver(binaries::inspect(options->files, question), options->output);
  };
}

}  // namespace cuda_doctor
