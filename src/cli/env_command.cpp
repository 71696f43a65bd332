#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "cli/target_options.h"
#include "inspect/run.h"

namespace cuda_doctor {
namespace {

struct EnvOptions {
  std::string where;
  TargetOptions target;
  OutputOptions output;
};

}  // namespace

CommandRunner define_env(CLI::App& command) {
  const auto options = std::make_shared<EnvOptions>();
  command.add_option("PYTHON", options->where,
                     "An interpreter, or the folder of an environment; by default the active one");
  add_target_options(command, options->target);
  add_output_options(command, options->output);
  return [options] {
    const binaries::Question question = options->target.question();
    prepare_output(options->output);

    return deliver(binaries::inspect_environment(options->where, question), options->output);
  };
}

}  // namespace cuda_doctor
