#pragma once

#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// Both fill the loads and what is unbound, and add the libraries that they find to `binaries`.

// For the given files, each in the process that it is meant for.
void resolve_files(Inventory& inventory, HostProcess host);

// For the files of the inventory's one environment, as far as an import or CUDA needs them.
void resolve_environment(Inventory& inventory);

}  // namespace cuda_doctor::binaries
