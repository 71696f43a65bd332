#pragma once

#include <map>

#include "kernels/launch/device_code.h"
#include "kernels/launch/host_launch.h"

namespace cuda_doctor {

struct PointerUse {
  std::optional<Location> place;
  bool writes = false;
};

struct PointerUses {
  std::map<int, PointerUse> first;  // by the pointer's index
  bool is_complete = true;          // if not, there may be more
};

// Where a kernel reads or writes through each of `pointers`, on a way that its constant arguments
// leave open. Takes a bounded number of steps.
PointerUses find_pointer_uses(DeviceCode& code, const ptx::Function& kernel,
                              const std::vector<HostPointer>& pointers,
                              const std::vector<ArgumentValue>& arguments);

}  // namespace cuda_doctor
