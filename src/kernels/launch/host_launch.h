#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "finding/finding.h"
#include "kernels/sync/sync_facts.h"

namespace cuda_doctor {

enum class HostMemory : std::uint8_t {
  stack,
  global,
  literal,
  from_malloc,
  from_new,
  vector,
  device_variable,  // the host's stand-in for one
};

// A pointer into host memory, among the bytes that a launch passes.
struct HostPointer {
  int parameter = 0;
  int offset = 0;
  HostMemory memory = HostMemory::stack;
  std::string name;      // of the variable, if it is one
  bool escapes = false;  // other code gets it too, and could register it

  bool operator==(const HostPointer&) const = default;
};

// The conditions that decide whether a launch is reached.
struct LaunchGuards {
  bool asks_device = false;       // one depends on what the GPU or the kernel can do
  std::set<std::int64_t> bounds;  // constants that they compare a value from elsewhere with

  // Conditions of the first kind in the launch's own function: their block, and a way from there.
  std::set<std::pair<int, int>> device_ways;

  void add(const LaunchGuards& other) {
    asks_device = asks_device || other.asks_device;
    bounds.insert(other.bounds.begin(), other.bounds.end());
  }
};

using LaunchSize = std::array<std::optional<std::int64_t>, 3>;

// What the host compiler knows at one launch. A site has one for each place that it is inlined in.
struct HostLaunch {
  int site = 0;
  std::string function;  // that holds it
  std::string kernel;    // the device's symbol; empty if it is chosen at run time
  LaunchSize grid;
  LaunchSize block;
  std::optional<std::int64_t> shared_bytes;
  // With a size of 0, a value stands for its whole parameter, unless that is a class.
  std::vector<ArgumentValue> arguments;
  std::vector<HostPointer> pointers;
  bool passes_bytes = true;  // if not, `pointers` are whole parameters in the same way
  LaunchGuards guards;
};

// A call that raises cudaFuncAttributeMaxDynamicSharedMemorySize, or may.
struct SharedOptIn {
  std::string kernel;  // empty: it could be any whose address is known
  std::optional<std::int64_t> bytes;
};

struct LaunchSite {
  Location place;
  bool is_own = false;
};

// The host side of one CUDA file.
struct HostLaunches {
  std::vector<LaunchSite> sites;
  bool is_read = false;       // if not, only `sites` are known
  bool stands_alone = false;  // it needs no other C++ file to be a program
  std::vector<HostLaunch> launches;
  std::vector<SharedOptIn> opt_ins;
  std::set<std::string> addressed;  // kernels whose address is taken
};

}  // namespace cuda_doctor
