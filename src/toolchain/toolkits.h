#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "exec/cache.h"
#include "toolchain/program_search.h"
#include "toolchain/toolkit.h"

namespace cuda_doctor {

// Asks each nvcc what it is, in order. Those that are one toolkit become one entry, under the
// first.
std::vector<Toolkit> describe_toolkits(const std::vector<FoundNvcc>& programs, Cache& cache,
                                       std::chrono::seconds time_limit);

// The host compiler that `toolkit` runs when given `-ccbin requested`, or no -ccbin if it is empty.
HostCompiler describe_host_compiler(const Toolkit& toolkit, const std::string& requested,
                                    Inputs& inputs, std::chrono::seconds time_limit);

// What `nvcc -dryrun` of a whole build, run as `nvcc`, says about its toolkit.
void read_dry_run(std::string_view output, Toolkit& toolkit);

}  // namespace cuda_doctor
