#include "exec/memory.h"

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>
#include <string>

namespace cuda_doctor {
namespace {

// The number after `label` in a kernel statistics file, or its first number for an empty label.
std::optional<std::uint64_t> kernel_figure(const char* path, const std::string& label) {
  std::ifstream file(path);
  std::string word;
  while (word != label && file >> word) {
  }
  std::uint64_t value = 0;
  return file >> value ? std::optional(value) : std::nullopt;
}

}  // namespace

std::uint64_t available_memory() {
  std::uint64_t available = std::numeric_limits<std::uint64_t>::max();
  if (const auto kibibytes = kernel_figure("/proc/meminfo", "MemAvailable:")) {
    available = *kibibytes << 10;
  }
  if (const auto limit = kernel_figure("/sys/fs/cgroup/memory.max", "")) {
    const std::uint64_t used = kernel_figure("/sys/fs/cgroup/memory.stat", "anon").value_or(0);
    available = std::min(available, *limit - std::min(*limit, used));
  }
  return available;
}

}  // namespace cuda_doctor
