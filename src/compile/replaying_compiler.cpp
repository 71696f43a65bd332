#include <algorithm>

#include "compile/cuda_compiler.h"
#include "layout/measurement.h"
#include "toolchain/scan_flags.h"
#include "util/hash.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

using StepKind = NvccStep::Kind;

// The one argument that is a file which an earlier step wrote.
std::string preprocessed_input(const NvccStep& step) {
  const auto input = std::ranges::find_if(
      step.arguments, [](const std::string& argument) { return argument.ends_with(".ii"); });
  return input == step.arguments.end() ? "" : *input;
}

void append_arguments(std::vector<std::string>& arguments, const std::vector<std::string>& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

class ReplayingCompiler : public CudaCompiler {
 public:
  ReplayingCompiler(const NvccPlan& plan, Workspace& workspace)
      : plan_(plan),
        workspace_(workspace),
        device_steps_(plan.steps.of_kind(StepKind::device_front_end)),
        host_step_(*plan.steps.of_kind(StepKind::host_front_end).at(0)),
        host_compile_(*plan.steps.of_kind(StepKind::host_compile).at(0)) {
    workspace.set_variables(plan.steps.variables);
  }

  std::string preprocess_all(bool with_host, SourcesRead& read) override {
    std::string digest;
    for (const NvccStep& step : plan_.steps.steps) {
      if (step.kind == StepKind::other || step.kind == StepKind::embed) continue;
      note_program(step.arguments[0], variable("PATH"), read.inputs);
      if (step.kind != StepKind::preprocess) {
        digest += without_preprocessor_flags(step);
        continue;
      }
      const std::string output = step.value_of("-o");
      if (!with_host && output == preprocessed_input(host_step_)) continue;
      preprocess(workspace_, resolved(step), output, variable("TOP"), read);
      digest += hash_of(read_file(output));
    }
    return hash_of(variable("TOP") + replace_all(digest, workspace_.path().string(), ""));
  }

  std::vector<DeviceFiles> run_front_ends(bool with_host) override {
    if (with_host) workspace_.run(resolved(host_step_));
    std::vector<DeviceFiles> files;
    for (const NvccStep* step : device_steps_) {
      std::vector<std::string> arguments = resolved(*step);
      if (!with_host && !fs::exists(step->value_of("--module_id_file_name"))) {
        arguments.emplace_back("--gen_module_id_file");
      }
      arguments.emplace_back(can_skip_code_generation() ? "--device-syntax-only" : "-O0");
      workspace_.run(arguments);
      files.push_back({replace_all(step->value_of("-arch"), "compute_", "sm_"),
                       step->value_of("--gen_device_file_name"),
                       step->value_of("--stub_file_name")});
    }
    return files;
  }

  fs::path host_source() const override { return host_step_.value_of("--gen_c_file_name"); }

  fs::path compile_host(const std::string& stub, bool is_clang) override {
    write_file(workspace_ / host_step_.value_of("--stub_file_name"), stub);
    std::vector<std::string> arguments = resolved(host_compile_);
    append_arguments(arguments, type_information_flags(is_clang));
    workspace_.run(arguments);
    return host_compile_.value_of("-o");
  }

  std::string compile_appended(std::size_t arch, const std::string& code) override {
    const NvccStep& step = *device_steps_.at(arch);
    const fs::path input = workspace_ / "measured.ii";
    std::vector<std::string> arguments = resolved(step);
    std::ranges::replace(arguments, preprocessed_input(step), input.string());
    std::erase(arguments, "-w");  // cicc refuses it twice
    append_arguments(arguments, {"-w", "--error_limit=100000"});
    const std::string source = read_file(preprocessed_input(step));
    try {
      write_file(input, without_kernel_bodies(source) + code);
      workspace_.run(arguments);
    } catch (const Rejection& rejection) {
      if (contains(rejection.output, "cuda-doctor-types") ||
          contains(rejection.output, "cuda-doctor-questions")) {
        throw;
      }
      write_file(input, source + code);
      workspace_.run(arguments);
    }
    return read_file(step.value_of("-o"));
  }

 private:
  std::string variable(const std::string& name) const {
    const auto found = plan_.steps.variables.find(name);
    return found == plan_.steps.variables.end() ? "" : found->second;
  }

  // Bare names are looked up in nvcc's PATH, not in ours.
  std::vector<std::string> resolved(const NvccStep& step) const {
    std::vector<std::string> arguments = step.arguments;
    if (contains(arguments[0], "/")) return arguments;
    for (const std::string& folder : split(variable("PATH"), ':')) {
      if (const auto program = find_program(workspace_.directory() / folder / arguments[0])) {
        arguments[0] = *program;
        break;
      }
    }
    return arguments;
  }

  // What `nvcc -fdevice-syntax-only` passes, from 12.4 on.
  bool can_skip_code_generation() const {
    const auto version_part = [&](std::string_view macro) {
      for (const std::string& argument :
           plan_.steps.of_kind(StepKind::preprocess).at(0)->arguments) {
        if (argument.starts_with(macro)) return std::atoi(argument.c_str() + macro.size());
      }
      return 0;
    };
    return std::pair(version_part("-D__CUDACC_VER_MAJOR__="),
                     version_part("-D__CUDACC_VER_MINOR__=")) >= std::pair(12, 4);
  }

  static std::string without_preprocessor_flags(const NvccStep& step) {
    std::string text;
    for (std::size_t at = 0; at < step.arguments.size(); ++at) {
      const std::string& argument = step.arguments[at];
      if (argument == "-D" || argument == "-U") ++at;
      if (!argument.starts_with("-D") && !argument.starts_with("-U")) text += argument + '\n';
    }
    return text;
  }

  const NvccPlan& plan_;
  Workspace& workspace_;
  std::vector<const NvccStep*> device_steps_;
  const NvccStep& host_step_;
  const NvccStep& host_compile_;
};

bool are_steps_as_expected(const NvccSteps& steps) {
  const auto device = steps.of_kind(StepKind::device_front_end);
  const auto host = steps.of_kind(StepKind::host_front_end);
  const auto writes_what_is_read = [](const NvccStep* step) {
    return !step->value_of("--gen_device_file_name").empty() &&
           !step->value_of("--stub_file_name").empty() && !preprocessed_input(*step).empty();
  };
  return steps.replayable && !device.empty() && host.size() == 1 &&
         steps.of_kind(StepKind::host_compile).size() == 1 &&
         steps.of_kind(StepKind::preprocess).size() == device.size() + 1 &&
         !host[0]->value_of("--gen_c_file_name").empty() &&
         std::ranges::all_of(device, writes_what_is_read);
}

}  // namespace

std::unique_ptr<CudaCompiler> make_replaying_compiler(const NvccPlan& plan, Workspace& workspace) {
  if (!are_steps_as_expected(plan.steps)) return nullptr;
  return std::make_unique<ReplayingCompiler>(plan, workspace);
}

}  // namespace cuda_doctor
