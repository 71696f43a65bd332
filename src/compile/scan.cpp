#include "compile/scan.h"

#include <algorithm>
#include <mutex>

#include "compile/layout_scan.h"
#include "toolchain/scan_flags.h"
#include "toolchain/shell_words.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// Probes that differ only in macros which nothing reads come to the same compile.
class SharedScans {
 public:
  std::optional<UnitScan> find(const std::string& digest) {
    const std::lock_guard lock(mutex_);
    const auto found = scans_.find(digest);
    return found == scans_.end() ? std::nullopt : std::optional(found->second);
  }

  void add(const std::string& digest, const UnitScan& scan) {
    const std::lock_guard lock(mutex_);
    scans_[digest] = scan;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, UnitScan> scans_;
};

NvccPlan plan_nvcc(const CompileCommand& command, Workspace& workspace, Inputs& inputs) {
  // nvcc would add these itself, but they too may ask for files beside the sources.
  std::vector<std::string> words =
      split_response_file(environment_variable("NVCC_PREPEND_FLAGS"), false);
  words.insert(words.end(), command.arguments.begin() + 1, command.arguments.end());
  for (std::string& word : split_response_file(environment_variable("NVCC_APPEND_FLAGS"), false)) {
    words.push_back(std::move(word));
  }
  workspace.set_variables({{"NVCC_PREPEND_FLAGS", ""}, {"NVCC_APPEND_FLAGS", ""}});
  std::vector<fs::path> options_files;
  NvccPlan plan{command.arguments.at(0),
                nvcc_options_for_scan(parse_nvcc_options(words, command.directory, &options_files)),
                command.file};
  inputs.files.insert(options_files.begin(), options_files.end());
  note_program(plan.nvcc, environment_variable("PATH"), inputs);

  std::vector<std::string> arguments = words_of(plan.options);
  arguments.insert(arguments.begin(),
                   {plan.nvcc, "-dryrun", "--keep", "--keep-dir", workspace.path()});
  arguments.insert(arguments.end(), {"-x", "cu", "-c", plan.file, "-o", workspace / "host.o"});
  inputs.repeatable = false;  // a refusal here can have any cause, such as a missing host compiler
  plan.steps = parse_nvcc_steps(workspace.run(arguments));
  const auto asks_the_gpu = [](const NvccOption& option) {
    return option.name == "-arch" && option.value == "native";
  };
  inputs.repeatable = plan.steps.repeatable && std::ranges::none_of(plan.options, asks_the_gpu);
  // The command's nvcc may be a script that starts the real one.
  const fs::path here = fs::path(command.directory) / plan.steps.variables["_HERE_"];
  inputs.files.insert({here / "nvcc", here / "nvcc.profile"});
  return plan;
}

Thoroughness thoroughness_for(ScanDepth depth, bool is_plain, const SourcesRead& read) {
  if (depth == ScanDepth::all_measured) return Thoroughness::every_type_in_full;
  return is_plain || read.misleads_lowering ? Thoroughness::every_type
                                            : Thoroughness::doubtful_types;
}

UnitScan compile_preprocessed(CudaCompiler& compiler, ScanDepth depth,
                              const LayoutScanSettings& settings, Inputs& inputs) {
  return with_outcome(inputs, [&](UnitScan& scan) {
    const std::vector<DeviceFiles> devices =
        compiler.run_front_ends(depth != ScanDepth::device_compiles);
    for (const DeviceFiles& device : devices) scan.archs.push_back(device.arch);
    if (depth == ScanDepth::compiles) compiler.compile_host("", settings.host_is_clang);
    if (depth >= ScanDepth::layouts)
      scan_layouts(compiler, devices, settings, scan, inputs.repeatable);
  });
}

}  // namespace

UnitScan scan_unit(const CompileCommand& command, ScanDepth depth, const CheckContext& context,
                   Inputs& inputs) {
  static SharedScans shared;
  SourcesRead read;
  std::optional<UnitScan> compiled;
  const UnitScan prepared = with_outcome(read.inputs, [&](UnitScan& /*scan*/) {
    Workspace workspace(command, context);
    const NvccPlan plan = plan_nvcc(command, workspace, read.inputs);
    std::unique_ptr<CudaCompiler> compiler;
    if (!context.plain_nvcc) compiler = make_replaying_compiler(plan, workspace);
    const bool is_plain = !compiler;
    if (is_plain) compiler = make_plain_compiler(plan, workspace);

    std::string digest = compiler->preprocess_all(depth != ScanDepth::device_compiles, read);
    const bool is_shared = !is_plain && depth != ScanDepth::layouts;
    digest += std::to_string(static_cast<int>(depth));
    if (is_shared) compiled = shared.find(digest);
    if (!compiled) {
      const LayoutScanSettings settings{thoroughness_for(depth, is_plain, read), read.is_clang,
                                        command.directory};
      compiled = compile_preprocessed(*compiler, depth, settings, read.inputs);
      if (is_shared && read.inputs.repeatable) shared.add(digest, *compiled);
    }
    compiled->images = embedded_images(plan.steps);
    if (is_plain && !context.plain_nvcc) {
      compiled->fallback = fmt::format("the steps of {} were not recognised", plan.nvcc);
    }
    if (depth != ScanDepth::layouts) return;
    compiled->sources.assign(read.own_files.begin(), read.own_files.end());
    compiled->unread_macros = unread_macros(defined_macros(plan.options), read);
  });
  inputs.add(read.inputs);
  return prepared.outcome == UnitScan::Outcome::compiled ? *std::move(compiled) : prepared;
}

}  // namespace cuda_doctor
