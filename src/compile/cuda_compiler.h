#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compile/preprocessed.h"
#include "toolchain/nvcc_arguments.h"
#include "toolchain/nvcc_steps.h"

namespace cuda_doctor {

// One nvcc command, with what a dry run says that it would do.
struct NvccPlan {
  std::string nvcc;
  std::vector<NvccOption> options;  // without inputs, outputs and phase
  std::string file;
  NvccSteps steps;
};

// The files that one architecture's front end writes.
struct DeviceFiles {
  std::string arch;  // "sm_80"
  fs::path lowered;
  fs::path stub;
};

// The stages of compiling a CUDA file that a scan needs. Each throws as Workspace::run does.
class CudaCompiler {
 public:
  virtual ~CudaCompiler() = default;

  // Returns a digest of all that the later stages depend on.
  virtual std::string preprocess_all(bool with_host, SourcesRead& read) = 0;

  virtual std::vector<DeviceFiles> run_front_ends(bool with_host) = 0;

  // The host code that the front end left.
  virtual fs::path host_source() const = 0;

  // Compiles that with `stub` in place of nvcc's own, for its debug information.
  virtual fs::path compile_host(const std::string& stub, bool is_clang) = 0;

  // The PTX of the file with `code` after it, for one of run_front_ends()'s architectures.
  virtual std::string compile_appended(std::size_t arch, const std::string& code) = 0;
};

// Starts nvcc's steps itself, so that each front end runs once and no machine code is made.
// Null if the steps are not as expected.
std::unique_ptr<CudaCompiler> make_replaying_compiler(const NvccPlan& plan, Workspace& workspace);

// Makes whole nvcc calls.
std::unique_ptr<CudaCompiler> make_plain_compiler(const NvccPlan& plan, Workspace& workspace);

}  // namespace cuda_doctor
