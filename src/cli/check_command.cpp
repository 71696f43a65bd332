#include <re2/re2.h>

#include <memory>

#include "cli/commands.h"
#include "cli/output.h"
#include "exec/interrupt.h"
#include "exec/jobs.h"
#include "probes/run.h"
#include "project/run.h"
#include "util/error.h"

namespace cuda_doctor {
namespace {

struct CheckOptions {
  std::vector<std::string> files;
  std::string build_folder;
  std::string shard;
  ToolchainRequest toolchain;
  std::string gpu = "auto";
  unsigned jobs = available_cores();
  std::string cache_folder;
  bool no_cache = false;
  unsigned time_limit = 0;  // 0: the defaults
  bool plain_nvcc = false;
  std::vector<std::string> only;
  OutputOptions output;
};

void add_toolchain_options(CLI::App& command, CheckOptions& options) {
  ToolchainRequest& request = options.toolchain;
  command
      .add_option("--nvcc", request.nvccs, "Toolkits to check (default: what a build would pick)")
      ->type_name("PATH");
  command
      .add_option("--host-compiler", request.host_compilers,
                  "Host compilers to check (default: nvcc's own choice)")
      ->type_name("PATH");
  command.add_option("--arch", request.archs, "Architectures to check, such as sm_80,sm_90")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("LIST");
  command.add_option("--gpu", options.gpu, "Whether probes also run on a GPU (default: auto)")
      ->check(CLI::IsMember({"auto", "off", "require"}));
  CLI::Option* no_probes =
      command.add_flag("--no-probes", request.no_probes, "Leave the probes out");
  command.add_option("--probes-dir", request.probe_folders, "A folder of your own probes, to add")
      ->allow_extra_args(false)
      ->excludes(no_probes)
      ->type_name("DIR");
}

void add_work_options(CLI::App& command, CheckOptions& options) {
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
      ->check(CLI::IsMember({"layouts", "kernels"}));
  command.add_option("--shard", options.shard, "Check only part I of N of the project's files")
      ->type_name("I/N");
  command
      .add_option("--time-limit", options.time_limit,
                  "For one compiler process (default: 600 for your files, 60 for probes)")
      ->check(CLI::Range(1, 86400))
      ->type_name("SECONDS");
  command.add_flag("--plain-nvcc", options.plain_nvcc,
                   "Use whole nvcc calls, not its single steps: slower, and not cached");
}

// --nvcc and --host-compiler take several values, so `--nvcc PATH a.cu` gave them a source too.
void reclaim_sources(std::vector<std::string>& programs, std::vector<std::string>& files) {
  static const RE2 kSource(R"(.*\.(?:cu|cuh|cpp|cc|cxx|h|hpp))");
  const auto sources =
      std::stable_partition(programs.begin(), programs.end(),
                            [](const std::string& path) { return !RE2::FullMatch(path, kSource); });
  files.insert(files.end(), sources, programs.end());
  programs.erase(sources, programs.end());
}

std::optional<fs::path> chosen_cache_folder(const CheckOptions& options) {
  if (options.no_cache) return std::nullopt;
  if (options.cache_folder.empty()) return Cache::default_folder();
  return fs::absolute(options.cache_folder);
}

// Also points the probes at the toolkit and flags that the sources are built with.
ProjectResult check_sources(CheckOptions& options, const std::vector<std::string>& compiler_flags,
                            const CheckContext& context) {
  ToolchainRequest& request = options.toolchain;
  ProjectResult result =
      check_project({options.build_folder, options.files, compiler_flags, request.nvccs,
                     request.host_compilers, request.archs, options.shard},
                    context);
  if (options.build_folder.empty()) return result;
  if (request.nvccs.empty()) request.nvccs = result.toolchain.nvccs;
  request.user_flag_sets = result.toolchain.flag_sets;
  return result;
}

int run_check(CheckOptions options, const std::vector<std::string>& compiler_flags) {
  prepare_output(options.output);
  catch_interrupts();
  Cache cache(chosen_cache_folder(options));
  CheckContext context{.cache = cache, .jobs = options.jobs, .plain_nvcc = options.plain_nvcc};
  if (!options.only.empty()) {
    context.families = {std::ranges::count(options.only, "layouts") > 0,
                        std::ranges::count(options.only, "kernels") > 0};
  }
  ToolchainRequest& request = options.toolchain;
  if (options.time_limit != 0) {
    context.time_limit = request.time_limit = std::chrono::seconds(options.time_limit);
  }
  reclaim_sources(request.nvccs, options.files);
  reclaim_sources(request.host_compilers, options.files);
  if (options.gpu != "auto") request.gpu = options.gpu == "off" ? GpuMode::off : GpuMode::require;
  if (!compiler_flags.empty()) request.user_flag_sets = {compiler_flags};
  request.has_sources = !options.files.empty() || !options.build_folder.empty();

  if (!request.has_sources && !options.shard.empty()) {
    throw Error("--shard splits a project's files: give -p BUILD_DIR or the files");
  }
  ProjectResult sources =
      request.has_sources ? check_sources(options, compiler_flags, context) : ProjectResult();
  Report report = check_toolchain(request, context, std::move(sources.findings));
  report.shard = std::move(sources.shard);
  report.environment.plain_nvcc = sources.plain_nvcc;
  report.secrets.learn_from_arguments(compiler_flags);
  throw_if_interrupted();
  return deliver(std::move(report), options.output);
}

}  // namespace

CommandRunner define_check(CLI::App& command, const std::vector<std::string>& compiler_flags) {
  const auto options = std::make_shared<CheckOptions>();
  command.add_option("files", options->files, "CUDA sources to check")->type_name("FILE");
  command
      .add_option("-p,--build-dir", options->build_folder, "A folder with compile_commands.json")
      ->type_name("BUILD_DIR");
  add_toolchain_options(command, *options);
  add_work_options(command, *options);
  add_output_options(command, options->output);
  // As from `-p "$BUILD"` with the variable unset, which must not pass for a check of the project.
  for (const char* name : {"files", "--build-dir", "--shard", "--host-compiler"}) {
    command.get_option(name)->check(
        [](const std::string& value) { return value.empty() ? "the value is empty" : ""; });
  }
  command.footer(
      "Flags after `--` go to nvcc: cuda-doctor check kernel.cu -- -std=c++17 -Iinclude");
  return [options, compiler_flags] { return run_check(*options, compiler_flags); };
}

}  // namespace cuda_doctor
