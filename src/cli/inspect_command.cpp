#include <memory>
#include <set>

#include "cli/commands.h"
#include "cli/output.h"
#include "inspect/run.h"

namespace cuda_doctor {
namespace {

struct InspectOptions {
  std::vector<std::string> files;
  std::vector<std::string> gpus;
  std::optional<std::string> driver;
  std::string loaded_by;
  bool list_kernels = false;
  OutputOptions output;
};

binaries::Question inspect_question(const InspectOptions& options) {
  using binaries::HostProcess;
  std::set<int> gpus;
  for (const std::string& gpu : options.gpus) gpus.insert(parse_gpu(gpu));
  binaries::Question question{.gpus = {gpus.begin(), gpus.end()},
                              .list_kernels = options.list_kernels};
  if (options.driver) question.driver = parse_driver(*options.driver);
  if (options.loaded_by == "jvm") question.host = HostProcess::jvm;
  if (options.loaded_by == "python") question.host = HostProcess::python;
  return question;
}

}  // namespace

CommandRunner define_inspect(CLI::App& command) {
  const auto options = std::make_shared<InspectOptions>();
  command
      .add_option("FILE", options->files, "Programs, libraries, objects, wheels, jars or folders")
      ->required();
  command.add_option("--for", options->gpus, "GPUs that it must run on: sm_90, 9.0 or H100")
      ->type_name("GPU,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option("--driver", options->driver,
                  "The driver there: 12.4 as nvidia-smi shows it, or 550")
      ->type_name("VERSION");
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
