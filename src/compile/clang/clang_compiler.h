#pragma once

#include "compile/cuda_compiler.h"

namespace cuda_doctor {

// Starts the passes of clang's driver itself, and reads the LLVM IR that they write.
std::unique_ptr<CudaCompiler> make_clang_compiler(const Invocation& invocation,
                                                  const std::string& file, Workspace& workspace,
                                                  SourcesRead& read);

}  // namespace cuda_doctor
