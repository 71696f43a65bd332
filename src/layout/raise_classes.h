#pragma once

#include "layout/lowered.h"

namespace cuda_doctor {

// Fills in `source.graph` from the lowered structs: names, bases and members, without padding.
void raise_classes(LoweredSource& source);

}  // namespace cuda_doctor
