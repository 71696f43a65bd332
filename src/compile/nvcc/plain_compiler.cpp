#include <re2/re2.h>

#include <algorithm>

#include "compile/nvcc/nvcc_compiler.h"
#include "toolchain/scan_flags.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

class PlainCompiler : public NvccCompiler {
 public:
  using NvccCompiler::NvccCompiler;

  bool makes_whole_calls() const override { return true; }

  // With no sight of the header searches, the result is neither cached nor shared.
  std::string preprocess_all(bool /*with_host*/) override {
    read_.inputs.repeatable = false;
    nvcc(plan_.invocation, {"-x", "cu", "-c", plan_.file, "--keep", "--keep-dir", workspace_.path(),
                            "-o", workspace_ / "whole.o"});
    for (const NvccStep* step : plan_.steps.of_kind(NvccStep::Kind::preprocess)) {
      for (const Option& option : parse_options(Dialect::host, step->arguments)) {
        if (option.is(kHeaderFolder)) read_.paths.add_search_folder(option.value, true);
      }
    }
    for (const fs::path& file : kept_files(".ii")) {
      const std::string text = read_file(file);
      note_preprocessed(text, workspace_.directory(), read_);
      read_.is_clang = read_.is_clang || contains(text, "\"<built-in>\" 3");
    }
    return "";
  }

  std::vector<DeviceFiles> make_device_files(bool /*with_host*/) override {
    static const RE2 kTarget(R"(\n\.target (sm_\w+))", RE2::Latin1);
    std::vector<DeviceFiles> devices;
    for (const fs::path& lowered : kept_files(".cudafe1.gpu")) {
      const std::string stem = lowered.parent_path() / lowered.stem().stem();
      std::string target;
      RE2::PartialMatch(read_file(stem + ".ptx"), kTarget, &target);
      devices.push_back({arch_named(target), lowered, stem + ".cudafe1.stub.c"});
    }
    if (devices.empty()) throw Error("this nvcc keeps no lowered device code (*.cudafe1.gpu)");
    std::ranges::sort(devices, {}, &DeviceFiles::arch);
    return devices;
  }

  fs::path host_source() const override {
    const std::vector<fs::path> sources = kept_files(".cudafe1.cpp");
    if (sources.empty()) throw Error("this nvcc keeps no host code (*.cudafe1.cpp)");
    return sources[0];
  }

  fs::path make_host_object(const std::string& stub) override {
    write_file(fs::path(host_source()).replace_extension(".stub.c"), stub);
    Invocation invocation = plan_.invocation;
    // The host code has been through the preprocessor once.
    invocation.remove(kPreprocessor);
    for (const std::string& flag : type_information_flags(read_.is_clang)) {
      invocation.add_for_host(flag);
    }
    nvcc(invocation, {"-c", host_source(), "-o", workspace_ / "host.o"});
    return workspace_ / "host.o";
  }

  std::string compile_appended(std::size_t arch, const std::string& code) override {
    const fs::path source = workspace_ / "measured.cu";
    write_file(source, fmt::format("#include \"{}\"\n{}", plan_.file, code));
    Invocation invocation = plan_.invocation;
    invocation.remove(kArchitecture);
    nvcc(invocation, {"-arch=" + devices_.at(arch).arch.virtual_name(), "-w", "-ptx", source, "-o",
                      workspace_ / "measured.ptx"});
    return read_file(workspace_ / "measured.ptx");
  }

 private:
  void nvcc(const Invocation& invocation, Words more) const {
    std::ranges::transform(more, more.begin(), path_for_nvcc);
    workspace_.run_compiler(invocation.arguments(more));
  }

  std::vector<fs::path> kept_files(std::string_view suffix) const {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(workspace_.path())) {
      if (entry.path().string().ends_with(suffix)) files.push_back(entry.path());
    }
    return files;
  }
};

}  // namespace

std::unique_ptr<CudaCompiler> make_plain_compiler(NvccPlan plan, Workspace& workspace,
                                                  SourcesRead& read) {
  return std::make_unique<PlainCompiler>(std::move(plan), workspace, read);
}

}  // namespace cuda_doctor
