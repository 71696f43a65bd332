#include "cli/work_options.h"

#include <algorithm>

namespace cuda_doctor {

std::optional<fs::path> WorkOptions::cache() const {
  if (no_cache) return std::nullopt;
  if (cache_folder.empty()) return Cache::default_folder();
  return fs::absolute(cache_folder);
}

CheckContext WorkOptions::context(Cache& opened) const {
  CheckContext context{.cache = opened, .jobs = jobs};
  if (!only.empty()) {
    context.families = {std::ranges::count(only, "layouts") > 0,
                        std::ranges::count(only, "kernels") > 0,
                        std::ranges::count(only, "definitions") > 0};
  }
  if (time_limit != 0) context.time_limit = std::chrono::seconds(time_limit);
  return context;
}

void add_work_options(CLI::App& command, WorkOptions& options) {
  command.add_option("-j,--jobs", options.jobs, "Compilers to run at once (default: every core)")
      ->check(CLI::Range(1, 4096))
      ->type_name("N");
  command.add_option("--cache-dir", options.cache_folder, "Where results are kept between runs")
      ->type_name("DIR");
  command.add_flag("--no-cache", options.no_cache, "Neither read nor store results");
  command
      .add_option("--only", options.only, "The families of checks for your files (default: all)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"layouts", "kernels", "definitions"}));

  command
      .add_option("--time-limit", options.time_limit,
                  "For one compiler process (default: 600 for your files, 60 for probes)")
      ->check(CLI::Range(1, 86400))
      ->type_name("SECONDS");
}

void add_gpu_option(CLI::App& command, GpuMode& mode) {
  const auto choose = [&mode](const std::string& name) {
    mode = name == "auto" ? GpuMode::automatic : name == "off" ? GpuMode::off : GpuMode::require;
  };
  command
      .add_option_function<std::string>("--gpu", choose,
                                        "Whether probes also run on a GPU (default: auto)")
      ->check(CLI::IsMember({"auto", "off", "require"}));
}

}  // namespace cuda_doctor
