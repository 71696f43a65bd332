#pragma once

#include <functional>

#include "ir/debug_types.h"
#include "kernels/launch/host_launch.h"

namespace cuda_doctor::ir {

// C++ for the end of the source in clang's host pass: the functions that mark_launches() calls.
std::string marker_functions();

struct MarkedModule {
  std::string text;
  std::vector<LaunchSite> sites;
};

// clang's unoptimised host code, with launches that show their values to the markers which
// read_launch_dump() lists. `site_at` says whose a place is.
MarkedModule mark_launches(const Module& module,
                           const std::function<LaunchSite(const Location&)>& site_at);

}  // namespace cuda_doctor::ir
