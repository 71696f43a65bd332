#include "compile/clang/clang_compiler.h"

#include <algorithm>
#include <utility>

#include "compile/clang/optimised_launches.h"
#include "compile/host_habits.h"
#include "ir/launch_marks.h"
#include "ir/ptx_input.h"
#include "ir/sides.h"
#include "toolchain/clang_steps.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr const char* kPreprocessedCuda = "cuda-cpp-output";

ClangSteps driver_steps(const Invocation& invocation, const std::string& file,
                        const Workspace& workspace, Inputs& inputs) {
  // A refusal here can have any cause, such as a missing toolkit.
  const bool was_repeatable = std::exchange(inputs.repeatable, false);
  const std::string output = workspace.run_compiler(
      invocation.arguments({"-###", "-x", "cuda", "-c", file, "-o", workspace / "host.o"}));
  if (contains(output, ": error: ")) throw Rejection{output};
  ClangSteps steps = parse_clang_steps(output);
  if (steps.devices.empty() || steps.host_pass.empty())
    throw Error("the steps of {} were not recognised as clang's for CUDA", invocation.program);
  inputs.repeatable =
      was_repeatable && std::ranges::count(invocation.values_of(kArchitecture), "native") == 0;
  // clang finds its toolkit by the first ptxas on PATH, or else in the usual place.
  for (const std::string& folder : split(workspace.variable("PATH"), ':'))
    inputs.files.insert(workspace.directory() / folder / "ptxas");
  inputs.files.insert("/usr/local/cuda/include/cuda.h");
  return steps;
}

class ClangCompiler : public CudaCompiler {
 public:
  ClangCompiler(const Invocation& invocation, const std::string& file, Workspace& workspace,
                SourcesRead& read)
      : invocation_(invocation),
        file_(file),
        workspace_(workspace),
        read_(read),
        steps_(driver_steps(invocation, file, workspace, read.inputs)) {}

  Words images() const override { return steps_.images; }
  bool makes_whole_calls() const override { return false; }

  std::string preprocess_all(bool with_host) override {
    Invocation one_arch = invocation_;
    one_arch.remove(kArchitecture);
    for (const ClangSteps::Device& device : steps_.devices) {
      device_sources_.push_back(
          preprocessed(one_arch, {"--cuda-device-only", "--no-cuda-gpu-arch=all",
                                  "--cuda-gpu-arch=" + device.arch.real_name()}));
    }
    if (with_host) host_source_ = preprocessed(invocation_, {"--cuda-host-only"});
    return "";
  }

  Words run_front_ends(bool /*with_host*/, bool with_ptx) override {
    marks_launches_ = with_ptx;
    Words archs;
    for (std::size_t arch = 0; arch < steps_.devices.size(); ++arch) {
      device_code_.push_back(
          front_end(steps_.devices[arch].pass, device_sources_[arch], {"-O1", "-fno-inline"}));
      archs.push_back(steps_.devices[arch].arch.real_name());
    }
    return archs;
  }

  std::string preprocessed_text(std::optional<std::size_t> arch) override {
    return arch ? device_sources_.at(*arch) : host_source_;
  }

  DeviceSide device_side(std::size_t arch) override {
    DeviceSide side =
        ir::device_side_of(ir::read_module(device_code_.at(arch)), device_sources_[arch]);
    read_.paths.mark_own(side.lowered.graph);
    return side;
  }

  // A closure has the names of its captures on both sides.
  std::vector<LambdaSite> lambda_sites() override { return {}; }

  HostObject compile_host(const std::string& declarations) override {
    // Without device code to embed, clang would register no kernel.
    const fs::path image = workspace_ / "empty.fatbin";
    write_file(image, "");
    host_code_ = front_end(
        steps_.host_pass,
        host_source_ + (marks_launches_ ? ir::marker_functions() : "") + declarations,
        {"-O2", "-finline-functions", "-relaxed-aliasing", "-fcuda-include-gpubinary", image});
    const ir::Module module = ir::read_module(host_code_);
    HostObject host{ir::host_types_of(module, ir::DebugTypes(module)), ir::symbols_of(module)};
    read_.paths.mark_own(host.types.graph);
    return host;
  }

  std::string dump_host_bodies() override {
    return run_pass(steps_.host_pass, kPreprocessedCuda, host_source_,
                    {"-O0", "-discard-value-names", "-emit-llvm"});
  }

  // With no optimiser at all, every value would pass through the stack. Calls stay, as clang does
  // not say where a line was inlined.
  std::string device_ptx(std::size_t arch) override {
    if (const auto made = ptx_.find(arch); made != ptx_.end()) return made->second;
    const std::string code =
        ir::ready_for_ptx(ir::read_module(device_code_.at(arch)),
                          [&](const std::string& file) { return read_.paths.is_own(file); });
    return ptx_[arch] = run_pass(steps_.devices[arch].pass, "ir", code, {"-O1", "-S"});
  }

  DeviceLinkage linkage() const override {
    return {.is_relocatable = std::ranges::count(steps_.host_pass, "-fgpu-rdc") > 0};
  }

  // clang refuses such a call.
  std::map<Location, std::set<std::string>> host_callees(std::size_t /*arch*/) override {
    return {};
  }

  std::string assemble_with(const Words& flags, std::size_t arch, const Words& kernels) override {
    const fs::path ptx = workspace_ / fmt::format("optimised-{}.ptx", arch);
    if (!fs::exists(ptx)) write_file(ptx, compile_appended(arch, ""));
    Words arguments = steps_.devices[arch].assembler;
    read_.inputs.files.insert(workspace_.located(arguments[0]));
    arguments.insert(arguments.end(), {"-v", ptx, "-o", workspace_ / "assembled.cubin"});
    for (const std::string& kernel : kernels) arguments.insert(arguments.end(), {"-e", kernel});
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return workspace_.run(arguments);
  }

  bool optimises_device_code() const override {
    const Words& assembler = steps_.devices[0].assembler;
    return std::ranges::count(assembler, "-O0") + std::ranges::count(assembler, "-g") == 0;
  }

  HostLaunches host_launches(bool /*has_own_kernels*/, HostHabits& habits) override {
    ir::MarkedModule marked = ir::mark_launches(ir::read_module(host_code_), [&](const Location&
                                                                                     place) {
      return LaunchSite{{read_.paths.real(place.file), place.line}, read_.paths.is_own(place.file)};
    });
    HostLaunches host;
    try {
      if (std::ranges::any_of(marked.sites, &LaunchSite::is_own))
        host = optimised_launches(steps_.host_pass[0], marked.text, workspace_);
    } catch (const Rejection&) {
      host.is_read = false;
    }
    host.sites = std::move(marked.sites);
    habits = habits_in(host_source_, read_.paths, host.is_read);
    return host;
  }

  std::string compile_appended(std::size_t arch, const std::string& code) override {
    return run_pass(steps_.devices.at(arch).pass, kPreprocessedCuda, device_sources_[arch] + code,
                    {"-S"});
  }

 private:
  std::string preprocessed(const Invocation& invocation, Words flags) {
    const fs::path output = workspace_ / "source.cui";
    flags.insert(flags.end(), {"-E", "-w", "-x", "cuda", file_, "-o", output});
    return preprocess(workspace_, invocation.arguments(flags), true, output, read_);
  }

  std::string run_pass(Words pass, const std::string& language, std::string_view text,
                       const Words& flags) const {
    const fs::path input = workspace_ / "pass.in";
    const fs::path output = workspace_ / "pass.out";
    write_file(input, text);
    pass.insert(pass.end(), flags.begin(), flags.end());
    pass.insert(pass.end(), {"-w", "-x", language, input, "-o", output});
    workspace_.run(std::move(pass));
    return read_file(output);
  }

  // The IR before any optimisation, with every type described.
  std::string front_end(Words pass, std::string_view source, Words flags) const {
    std::erase_if(pass, [](const std::string& word) { return word.starts_with("-fno-inline"); });
    flags.insert(flags.end(), {"-emit-llvm", "-disable-llvm-passes", "-debug-info-kind=standalone",
                               "-dwarf-version=4"});
    return run_pass(std::move(pass), kPreprocessedCuda, source, flags);
  }

  const Invocation invocation_;
  const std::string file_;
  Workspace& workspace_;
  SourcesRead& read_;
  const ClangSteps steps_;
  Words device_sources_;
  Words device_code_;
  std::map<std::size_t, std::string> ptx_;
  std::string host_source_;
  std::string host_code_;
  bool marks_launches_ = false;
};

}  // namespace

std::unique_ptr<CudaCompiler> make_clang_compiler(const Invocation& invocation,
                                                  const std::string& file, Workspace& workspace,
                                                  SourcesRead& read) {
  return std::make_unique<ClangCompiler>(invocation, file, workspace, read);
}

}  // namespace cuda_doctor
