#include "compile/barrier_scan.h"

#include <algorithm>

#include "binary/symbol_names.h"
#include "kernels/launch/launch_faults.h"
#include "kernels/sync/sync_check.h"

namespace cuda_doctor {
namespace {

constexpr std::size_t kMostLaunchesOfKernel = 16;

struct PlacedLaunch {
  SyncLaunch launch;
  Location place;
};

// One with nothing known stands for the launches that cannot be seen.
std::vector<PlacedLaunch> distinct_launches(const ptx::Function& kernel,
                                            const std::vector<HostLaunch>& launches,
                                            const std::vector<LaunchSite>& sites) {
  std::vector<PlacedLaunch> distinct;
  for (const HostLaunch& launch : launches) {
    if (launch.kernel != kernel.name || size_fault(launch)) continue;
    const SyncLaunch known{
        kernel.required_threads ? kernel.required_threads : known_size(launch.block),
        kernel.required_threads ? std::nullopt : known_size(launch.grid),
        fitted_to(kernel, launch).arguments};
    const auto is_same = [&](const PlacedLaunch& other) {
      return other.launch.block == known.block && other.launch.grid == known.grid &&
             other.launch.arguments == known.arguments;
    };
    if (std::ranges::none_of(distinct, is_same))
      distinct.push_back({known, sites[launch.site].place});
  }
  if (distinct.size() > kMostLaunchesOfKernel) distinct[kMostLaunchesOfKernel - 1] = {};
  distinct.resize(std::clamp<std::size_t>(distinct.size(), 1, kMostLaunchesOfKernel));
  return distinct;
}

void keep_less_decided(SyncTally& kept, const SyncTally& other) {
  if (std::pair(other.undecided, other.decided) > std::pair(kept.undecided, kept.decided))
    kept = other;
}

}  // namespace

void scan_barriers(const DeviceCode& code, const std::vector<HostLaunch>& launches,
                   const std::vector<LaunchSite>& sites, SourcePaths& paths, LaunchFacts& facts) {
  SyncChecker checker(code.module(),
                      [&](std::string_view file) { return !paths.is_own(std::string(file)); });
  SyncTally total;
  for (const ptx::Function& kernel : code.own_kernels()) {
    SyncTally tally;
    for (const auto& [launch, place] : distinct_launches(kernel, launches, sites)) {
      SyncFacts found = checker.check(kernel, launch);
      keep_less_decided(tally, {found.barriers.decided + found.warp_operations.decided,
                                found.barriers.undecided + found.warp_operations.undecided});
      for (SyncFault& fault : found.faults) {
        edit_places(fault, [&](Location& location) { location.file = paths.real(location.file); });
        facts.barrier_faults.push_back(
            {binaries::function_name(std::string(kernel.name)), {place}, std::move(fault)});
      }
    }
    total.decided += tally.decided;
    total.undecided += tally.undecided;
  }
  keep_less_decided(facts.barriers, total);
}

}  // namespace cuda_doctor
