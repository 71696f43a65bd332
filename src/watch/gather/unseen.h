#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "finding/finding.h"
#include "watch/gather/ledger.h"

namespace cuda_doctor::watch {

// What belongs to the build, but was never seen compiled: the unknown inputs of its links, and the
// objects with device code that lie in `build_folders`, or that have appeared below the working
// directory since `started`.
std::vector<NotChecked> unseen_files(const WholeBuild& whole,
                                     const std::set<std::string>& build_folders,
                                     std::int64_t started, Ledger& ledger);

}  // namespace cuda_doctor::watch
