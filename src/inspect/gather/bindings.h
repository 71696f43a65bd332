#pragma once

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// Looks up the symbols of every load as the loader would, and those of objects among all the files.
// Fills `unbound` and `interposed`, which point into `loads`.
void bind_symbols(Inventory& inventory);

}  // namespace cuda_doctor::binaries
