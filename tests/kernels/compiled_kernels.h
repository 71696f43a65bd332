#pragma once

#include <doctest/doctest.h>

#include "exec/process.h"
#include "kernels/sync/sync_check.h"
#include "util/text.h"

namespace cuda_doctor::kernel_tests {

// Source text as real nvcc compiles it for the kernel checks. Its kernels must be `extern "C"`.
class CompiledKernels {
 public:
  explicit CompiledKernels(const std::string& source)
      : text_(compile(source)),
        module_(ptx::read_module(text_)),
        checker_(module_, [](std::string_view file) { return !file.ends_with("/kernels.cu"); }) {}

  SyncFacts check(const std::string& name, const SyncLaunch& launch) {
    const ptx::Function* kernel = module_.function_named(name);
    REQUIRE(kernel != nullptr);
    return checker_.check(*kernel, launch);
  }

  const std::string& text() const { return text_; }

 private:
  static std::string compile(const std::string& source) {
    const TempDir folder;
    write_file(folder / "kernels.cu", source);
    const ProcessResult result =
        run_process({.arguments = {find_program("nvcc").value_or("/usr/local/cuda/bin/nvcc"),
                                   "-std=c++17", "-w", "-arch=compute_80", "-ptx", "-lineinfo",
                                   "-Xcicc", "-O0", "kernels.cu"},
                     .directory = folder.path()});
    REQUIRE_MESSAGE(result.succeeded(), "nvcc ", result.describe_end(), "\n", result.output);
    return read_file(folder / "kernels.ptx");
  }

  std::string text_;
  ptx::Module module_;
  SyncChecker checker_;
};

}  // namespace cuda_doctor::kernel_tests
