#include <re2/re2.h>

#include <algorithm>

#include "compile/cuda_compiler.h"
#include "toolchain/scan_flags.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

class PlainCompiler : public CudaCompiler {
 public:
  PlainCompiler(const NvccPlan& plan, Workspace& workspace) : plan_(plan), workspace_(workspace) {}

  // With no sight of the header searches, the result is neither cached nor shared.
  std::string preprocess_all(bool /*with_host*/, SourcesRead& read) override {
    read.inputs.repeatable = false;
    nvcc(plan_.options, {"-x", "cu", "-c", plan_.file, "--keep", "--keep-dir", workspace_.path(),
                         "-o", workspace_ / "whole.o"});
    const auto top = plan_.steps.variables.find("TOP");
    for (const fs::path& file : kept_files(".ii")) {
      const std::string text = read_file(file);
      note_preprocessed(text, workspace_.directory(),
                        top == plan_.steps.variables.end() ? "" : top->second, read);
      read.is_clang = read.is_clang || contains(text, "\"<built-in>\" 3");
    }
    return "";
  }

  std::vector<DeviceFiles> run_front_ends(bool /*with_host*/) override {
    static const RE2 kTarget(R"(\n\.target (sm_\w+))", RE2::Latin1);
    for (const fs::path& lowered : kept_files(".cudafe1.gpu")) {
      const std::string stem = lowered.parent_path() / lowered.stem().stem();
      DeviceFiles& files =
          devices_.emplace_back(DeviceFiles{"", lowered, stem + ".cudafe1.stub.c"});
      RE2::PartialMatch(read_file(stem + ".ptx"), kTarget, &files.arch);
    }
    if (devices_.empty()) throw Error("this nvcc keeps no lowered device code (*.cudafe1.gpu)");
    std::ranges::sort(devices_, {}, [](const DeviceFiles& files) {
      return std::pair(std::atoi(files.arch.c_str() + std::min<std::size_t>(3, files.arch.size())),
                       files.arch);
    });
    return devices_;
  }

  fs::path host_source() const override {
    const std::vector<fs::path> sources = kept_files(".cudafe1.cpp");
    if (sources.empty()) throw Error("this nvcc keeps no host code (*.cudafe1.cpp)");
    return sources[0];
  }

  fs::path compile_host(const std::string& stub, bool is_clang) override {
    write_file(fs::path(host_source()).replace_extension(".stub.c"), stub);
    std::vector<NvccOption> options = plan_.options;
    // The host code has been through the preprocessor once.
    std::erase_if(options, [](const NvccOption& option) {
      return option.name == "-include" || option.name == "-D";
    });
    for (const std::string& flag : type_information_flags(is_clang)) {
      options.push_back(make_nvcc_option("-Xcompiler", flag));
    }
    nvcc(options, {"-c", host_source(), "-o", workspace_ / "host.o"});
    return workspace_ / "host.o";
  }

  std::string compile_appended(std::size_t arch, const std::string& code) override {
    const fs::path source = workspace_ / "measured.cu";
    write_file(source, fmt::format("#include \"{}\"\n{}", plan_.file, code));
    std::vector<NvccOption> options = plan_.options;
    std::erase_if(options, selects_architecture);
    nvcc(options, {"-arch=" + replace_all(devices_.at(arch).arch, "sm_", "compute_"), "-w", "-ptx",
                   source, "-o", workspace_ / "measured.ptx"});
    return read_file(workspace_ / "measured.ptx");
  }

 private:
  void nvcc(const std::vector<NvccOption>& options, const std::vector<std::string>& more) const {
    std::vector<std::string> arguments = words_of(options);
    arguments.insert(arguments.begin(), plan_.nvcc);
    arguments.insert(arguments.end(), more.begin(), more.end());
    workspace_.run(arguments);
  }

  std::vector<fs::path> kept_files(std::string_view suffix) const {
    std::vector<fs::path> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(workspace_.path())) {
      if (entry.path().string().ends_with(suffix)) files.push_back(entry.path());
    }
    return files;
  }

  const NvccPlan& plan_;
  Workspace& workspace_;
  std::vector<DeviceFiles> devices_;
};

}  // namespace

std::unique_ptr<CudaCompiler> make_plain_compiler(const NvccPlan& plan, Workspace& workspace) {
  return std::make_unique<PlainCompiler>(plan, workspace);
}

}  // namespace cuda_doctor
