#pragma once

#include <functional>
#include <string>
#include <vector>

#include "toolchain/nvcc_arguments.h"

// A build's flags, made fit for a compile that only looks: nothing is written beside the sources,
// no warning stops it, and debug information is whole. What the code means stays the same.

namespace cuda_doctor {

// For gcc or clang. Response files must be expanded already.
std::vector<std::string> host_flags_for_scan(const std::vector<std::string>& flags);

// For nvcc. Inputs, outputs and the choice of phase are left out too.
std::vector<NvccOption> nvcc_options_for_scan(const std::vector<NvccOption>& options);

// Added last to a host compile, for an object that describes its types and holds little code.
std::vector<std::string> type_information_flags(bool is_clang);

// `options` with the host compiler's flags of each option passed through `change`.
std::vector<NvccOption> with_host_flags_changed(
    const std::vector<NvccOption>& options,
    const std::function<std::vector<std::string>(const std::vector<std::string>&)>& change);

}  // namespace cuda_doctor
