#pragma once

#include "layout/windows/outline.h"
#include "layout/windows/skeleton.h"

namespace cuda_doctor {

// The skeleton of the debug information, completed from the source as it is read for Linux.
Skeleton as_defined_here(Skeleton skeleton, const SourceOutline& here);

// The same with what `windows` defines otherwise, under `#ifdef _MSC_VER` and the like.
Skeleton as_defined_for_windows(Skeleton skeleton, const SourceOutline& here,
                                const SourceOutline& windows);

}  // namespace cuda_doctor
