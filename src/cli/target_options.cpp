#include "cli/target_options.h"

#include <set>

namespace cuda_doctor {

binaries::Question TargetOptions::question() const {
  std::set<int> numbers;
  for (const std::string& gpu : gpus) numbers.insert(parse_gpu(gpu));
  binaries::Question asked{.gpus = {numbers.begin(), numbers.end()}};
  if (driver) asked.driver = parse_driver(*driver);
  return asked;
}

void add_target_options(CLI::App& command, TargetOptions& options) {
  command.add_option("--for", options.gpus, "GPUs that it must run on: sm_90, 9.0 or H100")
      ->type_name("GPU,...")
      ->delimiter(',')
      ->allow_extra_args(false);
  command
      .add_option("--driver", options.driver,
                  "The driver there: 12.4 as nvidia-smi shows it, or 550")
      ->type_name("VERSION");
}

}  // namespace cuda_doctor
