#include "kernels/launch/launch_faults.h"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/launch_limits.h"

namespace cuda_doctor {
namespace {

using LaunchKind = LaunchFault::Kind;

std::optional<LaunchFault> part_fault(std::string_view name, const LaunchSize& size,
                                      const std::array<std::int64_t, 3>& limits) {
  for (std::size_t axis = 0; axis < size.size(); ++axis) {
    const std::int64_t value = size[axis].value_or(1);
    if (value > 0 && value <= limits[axis]) continue;
    return LaunchFault{.kind = LaunchKind::size,
                       .part = fmt::format("{}.{}", name, "xyz"[axis]),
                       .amount = value,
                       .limit = limits[axis]};
  }
  return std::nullopt;
}

// A side that is not known is at least 1. Each side must be within its limit.
std::optional<LaunchFault> threads_fault(const HostLaunch& launch, LaunchKind kind,
                                         std::int64_t limit) {
  const LaunchSize& size = launch.block;
  const ptx::Dim3 least{size[0].value_or(1), size[1].value_or(1), size[2].value_or(1)};
  if (threads_of(least) <= limit) return std::nullopt;
  return LaunchFault{.kind = kind, .amount = threads_of(least), .limit = limit, .block = least};
}

// A negative size has become a huge one.
std::int64_t dynamic_bytes(const HostLaunch& launch) {
  constexpr std::uint64_t kHuge = std::uint64_t{1} << 62;
  return static_cast<std::int64_t>(
      std::min(static_cast<std::uint64_t>(launch.shared_bytes.value_or(0)), kHuge));
}

}  // namespace

std::optional<ptx::Dim3> known_size(const LaunchSize& size) {
  const auto& [x, y, z] = size;
  return x && y && z ? std::optional(ptx::Dim3{*x, *y, *z}) : std::nullopt;
}

std::int64_t threads_of(const ptx::Dim3& block) {
  return block.x * block.y * block.z;
}

std::optional<LaunchFault> size_fault(const HostLaunch& launch) {
  if (auto fault = part_fault("block", launch.block, kLargestBlock)) return fault;
  if (auto fault = threads_fault(launch, LaunchKind::threads, kMostThreadsInBlock)) return fault;
  return part_fault("grid", launch.grid, kLargestGrid);
}

std::optional<LaunchFault> launch_bounds_fault(const HostLaunch& launch,
                                               const ptx::Function& kernel) {
  if (!kernel.max_threads) return std::nullopt;
  return threads_fault(launch, LaunchKind::launch_bounds, threads_of(*kernel.max_threads));
}

bool may_lack_registers(const HostLaunch& launch, const ptx::Function& kernel,
                        const KernelExtent& extent) {
  const std::optional<ptx::Dim3> block = known_size(launch.block);
  return block && !kernel.max_threads && !kernel.required_threads && !extent.is_small &&
         most_registers(0, threads_of(*block)) <
             kernel.max_registers.value_or(kMostRegistersOfThread);
}

bool may_lack_shared_memory(const HostLaunch& launch, const KernelExtent& extent) {
  return extent.shared_bytes > 0 &&
         extent.shared_bytes + dynamic_bytes(launch) > kSharedBytesWithoutOptIn;
}

std::optional<LaunchFault> registers_fault(const HostLaunch& launch, std::int64_t registers,
                                           int sm) {
  const std::optional<ptx::Dim3> block = known_size(launch.block);
  if (!block || registers <= most_registers(sm, threads_of(*block))) return std::nullopt;
  return LaunchFault{.kind = LaunchKind::registers,
                     .amount = registers,
                     .limit = most_registers(sm, threads_of(*block)),
                     .block = *block};
}

std::vector<LaunchFault> shared_memory_faults(const HostLaunch& launch, std::int64_t static_bytes,
                                              int sm, const std::vector<SharedOptIn>& opt_ins) {
  const std::int64_t dynamic = dynamic_bytes(launch);
  const std::int64_t total = static_bytes + dynamic;
  if (dynamic == 0) return {};
  std::vector<LaunchFault> faults;
  const auto add = [&](LaunchKind kind, std::int64_t limit, bool fits_other_gpu) {
    if (total <= limit) return;
    faults.push_back({.kind = kind,
                      .fits_other_gpu = fits_other_gpu,
                      .amount = total,
                      .limit = limit,
                      .static_bytes = static_bytes});
  };
  const bool fits_some_gpu = total <= most_shared_bytes_of_any_gpu();
  add(LaunchKind::shared_over_gpu, most_shared_bytes(sm).value_or(total), fits_some_gpu);
  std::int64_t allowed = kSharedBytesWithoutOptIn;
  for (const SharedOptIn& opt_in : opt_ins) {
    if (opt_in.kernel != launch.kernel) continue;
    allowed = std::max(allowed, static_bytes + opt_in.bytes.value_or(dynamic));
  }
  if (fits_some_gpu || faults.empty()) add(LaunchKind::shared_without_opt_in, allowed, false);
  return faults;
}

bool is_guarded_against(const HostLaunch& launch, const LaunchFault& fault) {
  const LaunchGuards& guards = launch.guards;
  if (fault.kind == LaunchKind::host_pointer) {
    return guards.asks_device && fault.pointer.memory != HostMemory::device_variable;
  }
  if (guards.asks_device && (fault.fits_other_gpu || fault.kind == LaunchKind::registers))
    return true;
  // gcc turns `n <= most` into `most > n - 1`.
  const auto is_compared = [&](std::int64_t number) {
    return guards.bounds.lower_bound(number - 1) != guards.bounds.upper_bound(number + 1);
  };
  return fault.kind == LaunchKind::registers
             ? is_compared(threads_of(fault.block))
             : is_compared(fault.amount) || is_compared(fault.amount - fault.static_bytes);
}

HostLaunch fitted_to(const ptx::Function& kernel, HostLaunch launch) {
  const auto parameter_at = [&](int index) {
    return index >= 0 && index < std::ssize(kernel.parameters) ? kernel.parameters[index]
                                                               : ptx::Variable{};
  };
  for (ArgumentValue& argument : launch.arguments) {
    const ptx::Variable parameter = parameter_at(argument.parameter);
    if (argument.size == 0 && !parameter.is_array) argument.size = 8;
    argument.size =
        static_cast<int>(std::min<std::int64_t>(argument.size, parameter.size - argument.offset));
  }
  std::erase_if(launch.arguments, [](const ArgumentValue& argument) { return argument.size <= 0; });
  std::erase_if(launch.pointers, [&](const HostPointer& pointer) {
    const ptx::Variable parameter = parameter_at(pointer.parameter);
    return pointer.offset + 8 > parameter.size || (parameter.is_array && !launch.passes_bytes);
  });
  return launch;
}

}  // namespace cuda_doctor
