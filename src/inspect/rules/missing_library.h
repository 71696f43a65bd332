#pragma once

#include <optional>
#include <string>

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

struct LibraryVerdict {
  Severity severity;
  std::string reason;  // completes "X needs Y, which "

  auto operator<=>(const LibraryVerdict&) const = default;  // NOLINT(modernize-use-nullptr)
};

// How much it matters that the loader does not find a library, or not the bundled one. Nothing, if
// that is no fault here or is said elsewhere.
std::optional<LibraryVerdict> judge_missing(const Inventory& inventory, const Load& load,
                                            const Dependency& dependency);

}  // namespace cuda_doctor::binaries
