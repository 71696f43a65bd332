#pragma once

#include "compile/cuda_compiler.h"
#include "cuda/architectures.h"
#include "toolchain/nvcc_steps.h"

namespace cuda_doctor {

// One nvcc command, with what a dry run says that it would do.
struct NvccPlan {
  Invocation invocation;
  std::string file;
  NvccSteps steps;
};

// Throws as Workspace::run does.
NvccSteps dry_run(Words arguments, const Workspace& workspace, Inputs& inputs);

// Reads facts from nvcc's intermediate files, however they were made.
class NvccCompiler : public CudaCompiler {
 public:
  NvccCompiler(NvccPlan plan, Workspace& workspace, SourcesRead& read)
      : plan_(std::move(plan)), workspace_(workspace), read_(read) {}

  Words images() const final { return embedded_images(plan_.steps); }
  Words run_front_ends(bool with_host, bool with_ptx) final;
  std::string preprocessed_text(std::optional<std::size_t> arch) final;
  DeviceSide device_side(std::size_t arch) final;
  std::string dump_host_bodies() final;
  std::string device_ptx(std::size_t arch) override { return read_file(devices_.at(arch).ptx); }
  DeviceLinkage linkage() const final;
  std::map<Location, std::set<std::string>> host_callees(std::size_t arch) final;
  std::string assemble_with(const Words& flags, std::size_t arch, const Words& kernels) override;
  bool optimises_device_code() const final;
  HostLaunches host_launches(bool has_own_kernels, HostHabits& habits) final;
  std::vector<LambdaSite> lambda_sites() final;
  HostObject compile_host(const std::string& declarations) final;

 protected:
  // What one architecture's front end writes.
  struct DeviceFiles {
    Arch arch;
    fs::path lowered;
    fs::path stub;
    fs::path ptx;
  };

  virtual std::vector<DeviceFiles> make_device_files(bool with_host, bool with_ptx) = 0;
  // The host code that the front end left.
  virtual fs::path host_source() const = 0;
  // Compiles that with `stub` in place of nvcc's own.
  virtual fs::path make_host_object(const std::string& stub) = 0;
  // Compiles `source` as the host code is compiled, and with `flags`, to the workspace's host.o.
  virtual void run_host_compiler(const fs::path& source, const Words& flags) = 0;

  // As the build would make it, but with line information.
  virtual fs::path make_optimised_ptx(std::size_t arch) = 0;

  // After compile_host(): whether the project's code gives a kernel a pointer into host memory.
  bool launches_with_host_memory() const;

  const NvccPlan plan_;
  Workspace& workspace_;
  SourcesRead& read_;
  std::vector<DeviceFiles> devices_;
  std::string warnings_;  // of the front ends

 private:
  // One compile shows both the types and the launches. Nothing if the launches cannot be read.
  std::optional<HostObject> compile_marked_host(const std::string& ending);

  std::optional<HostLaunches> launches_;
  std::optional<std::string> launch_failure_;
  std::map<std::size_t, fs::path> optimised_;
  std::string host_stub_;  // as nvcc wrote it; empty unless launches are asked for
};

// Makes whole nvcc calls.
std::unique_ptr<CudaCompiler> make_plain_compiler(NvccPlan plan, Workspace& workspace,
                                                  SourcesRead& read);

}  // namespace cuda_doctor
