
#include <algorithm>

#include "compile/nvcc/nvcc_compiler.h"
#include "ptx/module.h"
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

    warnings_ = nvcc(plan_.invocation,
                     {"-x", "cu", "-c", plan_.file, "-lineinfo", "-Xcicc=-O0", "-Xptxas=-O0",
                      "--keep", "--keep-dir", workspace_.path(), "-o", workspace_ / "whole.o"});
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

  std::vector<DeviceFiles> make_device_files(bool /*with_host*/, bool /*with_ptx*/) override {
    std::vector<DeviceFiles> devices;
    for (const fs::path& lowered : kept_files(".cudafe1.gpu")) {
      const std::string stem = lowered.parent_path() / lowered.stem().stem();
      const std::string ptx = read_file(stem + ".ptx");
      devices.push_back(
          {ptx::read_module(ptx).target, lowered, stem + ".cudafe1.stub.c", stem + ".ptx"});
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
    run_host_compiler(host_source(), type_information_flags(read_.is_clang));
    return workspace_ / "host.o";
  }

  void run_host_compiler(const fs::path& source, const Words& flags) override {
    Invocation invocation = plan_.invocation;
    // The host code has been through the preprocessor once.
    invocation.remove(kPreprocessor);
    for (const std::string& flag : flags) invocation.add_for_host(flag);
    nvcc(invocation, {"-c", source, "-o", workspace_ / "host.o"});
  }

  fs::path make_optimised_ptx(std::size_t arch) override {
    return make_ptx(arch, plan_.file, fmt::format("optimised-{}", arch), "-lineinfo");
  }

  std::string compile_appended(std::size_t arch, const std::string& code) override {
    const fs::path source = workspace_ / "measured.cu";
    write_file(source, fmt::format("#include \"{}\"\n{}", plan_.file, code));
    return read_file(make_ptx(arch, source, "measured", "-w"));
  }

 private:
  fs::path make_ptx(std::size_t arch, const std::string& source, const std::string& name,
                    const std::string& flag) const {
    Invocation invocation = plan_.invocation;
    invocation.remove(kArchitecture);
    fs::path output = workspace_ / (name + ".ptx");
    nvcc(invocation, {"-arch=" + devices_.at(arch).arch.virtual_name(), flag, "-x", "cu", "-ptx",
                      source, "-o", output});
    return output;
  }

  std::string nvcc(const Invocation& invocation, Words more) const {
    std::ranges::transform(more, more.begin(), path_for_nvcc);
    return workspace_.run_compiler(invocation.arguments(more));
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
