#pragma once

#include <vector>

#include "compile/cuda_compiler.h"
#include "definitions/outline.h"

namespace cuda_doctor {

// The project's own files, without the headers of installed Python packages such as PyTorch. Those
// vary with nvcc and NDEBUG by design, and their users cannot change them.
Outline::OwnFile changeable_files(SourcePaths& paths);

// What the text alone shows.
DefinitionFacts survey_definitions(const Outline& outline, bool is_c);

// Adds the functions that were compiled, and keeps of the C signatures those that are linked.
void add_used_definitions(const Outline& outline, const std::vector<FunctionType>& used,
                          SourcePaths& paths, UnitScan& scan);

// For a CUDA file whose front ends have run with the host's and with PTX, after scan_layouts().
void scan_definitions(CudaCompiler& compiler, const std::vector<FunctionType>& used,
                      SourcesRead& read, UnitScan& scan);

}  // namespace cuda_doctor
