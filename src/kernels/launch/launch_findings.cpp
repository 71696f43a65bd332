#include "kernels/launch/launch_findings.h"

#include <algorithm>

#include "cuda/launch_limits.h"
#include "kernels/launch/launch_faults.h"
#include "kernels/sync/sync_findings.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace launch_words {
namespace {

using Kind = LaunchFault::Kind;
using Faults = std::span<const LaunchFault>;

constexpr std::size_t kMostQuotedLines = 8;

Location shown(const Location& place) {
  return {display_path(place.file), place.line};
}

std::string block_text(const ptx::Dim3& block) {
  const std::int64_t threads = threads_of(block);
  if (block.z != 1) return fmt::format("{} x {} x {} = {}", block.x, block.y, block.z, threads);
  return block.y != 1 ? fmt::format("{} x {} = {}", block.x, block.y, threads)
                      : std::to_string(threads);
}

std::string shared_text(const LaunchFault& fault) {
  std::string total = fmt::format("{} bytes of shared memory", fault.amount);
  if (fault.static_bytes == 0) return total;
  return fmt::format("{} ({} static and {} dynamic)", total, fault.static_bytes,
                     fault.amount - fault.static_bytes);
}

std::string argument_text(const HostPointer& pointer) {
  const std::string argument = fmt::format("argument {}", pointer.parameter + 1);
  return pointer.offset == 0 ? argument : fmt::format("byte {} of {}", pointer.offset, argument);
}

std::string memory_text(const HostPointer& pointer) {
  switch (pointer.memory) {
    case HostMemory::stack:
      return pointer.name.empty() ? "the host's stack" : pointer.name + ", on the host's stack";
    case HostMemory::global:
      return pointer.name + ", a variable of the host";
    case HostMemory::literal:
      return "a string literal of the host";
    case HostMemory::from_malloc:
      return "host memory from malloc";
    case HostMemory::from_new:
      return "host memory from new";
    case HostMemory::vector:
      return "the elements of a std::vector, in host memory";
    case HostMemory::device_variable:
      return fmt::format("the host's stand-in for the device variable {}", pointer.name);
  }
  return "";
}

RuleId rule_of(Kind kind) {
  if (kind == Kind::host_pointer) return Rule::kHostPointerCrosses;
  if (kind == Kind::registers) return Rule::kTooManyLaunchResources;
  return kind < Kind::registers ? Rule::kInvalidLaunchConfiguration : Rule::kSharedMemoryOverflow;
}

std::string message_of(const LaunchFault& fault) {
  const std::string& kernel = fault.kernel;
  switch (fault.kind) {
    case Kind::size:
      return fault.amount == 0 ? fmt::format("{} is launched with a {} of 0, so it never runs",
                                             kernel, fault.part)
                               : fmt::format("{} is launched with a {} of {}, and the limit is {}",
                                             kernel, fault.part, fault.amount, fault.limit);
    case Kind::threads:
      return fmt::format("{} is launched with {} threads in a block, and the limit is {}", kernel,
                         block_text(fault.block), fault.limit);
    case Kind::launch_bounds:
      return fmt::format(
          "{} is launched with {} threads in a block, and its __launch_bounds__ allow {}", kernel,
          block_text(fault.block), fault.limit);
    case Kind::registers:
      return fmt::format(
          "{} uses {} registers on {}, and a block of {} threads leaves each thread {}", kernel,
          fault.amount, fault.arch, block_text(fault.block), fault.limit);
    case Kind::static_shared:
      return fmt::format(
          "{} and what it calls declare {} bytes of shared memory, and ptxas allows {}", kernel,
          fault.amount, fault.limit);
    case Kind::shared_over_gpu:
      return fmt::format("{} is launched with {}, and {} has {} for a block", kernel,
                         shared_text(fault), fault.arch, fault.limit);
    case Kind::shared_without_opt_in:
      return fmt::format("{} is launched with {}, and nothing raises its limit above {}", kernel,
                         shared_text(fault), fault.limit);
    case Kind::host_pointer:
      return fmt::format("{} {} through {}, which points to {}", kernel,
                         fault.writes ? "writes" : "reads", argument_text(fault.pointer),
                         memory_text(fault.pointer));
  }
  return "";
}

std::vector<Fix> register_fixes(Faults faults) {
  const LaunchFault fault = std::ranges::min(faults, {}, &LaunchFault::limit);
  const std::int64_t registers = std::ranges::max(faults, {}, &LaunchFault::amount).amount;
  std::int64_t threads = threads_of(fault.block) / 32 * 32;
  while (threads > 32 && most_registers(arch_named(fault.arch).sm, threads) < registers)
    threads -= 32;
  return {{"Declare the block's size on the kernel, so that the compiler stays within it.", false,
           fmt::format("__launch_bounds__({})", threads_of(fault.block))},
          {"Limit the registers of all kernels in the file.",
           std::ranges::all_of(faults, &LaunchFault::limit_was_tried),
           fmt::format("-maxrregcount={}", fault.limit)},
          {fmt::format("Launch blocks of at most {} threads.", threads)}};
}

Fix size_fix(const LaunchFault& fault) {
  if (fault.amount == 0) {
    return {"If a division gave the 0, round up. If there is no work, skip the launch.", false,
            "(count + threads - 1) / threads"};
  }
  if (fault.part.starts_with("grid")) {
    return {"Put the large count in the grid's x, or let the kernel loop over it."};
  }
  return {fmt::format("Keep {} within {} and launch more blocks. The grid comes first in <<<>>>.",
                      fault.part, fault.limit)};
}

std::vector<Fix> fixes_of(Faults faults) {
  const LaunchFault& fault = faults[0];
  switch (fault.kind) {
    case Kind::size:
      return {size_fix(fault)};
    case Kind::threads:
      return {
          {fmt::format("Use at most {} threads in a block, and launch more blocks.", fault.limit)}};
    case Kind::launch_bounds:
      return {
          {fmt::format("Launch at most {} threads in a block, or raise the bound.", fault.limit),
           false, fmt::format("__launch_bounds__({})", fault.amount)}};
    case Kind::registers:
      return register_fixes(faults);
    case Kind::static_shared:
      return {
          {"Use smaller arrays or share one. Or declare them extern __shared__, give the size "
           "at the launch, and raise cudaFuncAttributeMaxDynamicSharedMemorySize."}};
    case Kind::shared_over_gpu:
      return {{"Use smaller tiles, or size them by cudaDevAttrMaxSharedMemoryPerBlockOptin."}};
    case Kind::shared_without_opt_in:
      return {
          {"Opt in before the launch.", false,
           fmt::format("cudaFuncSetAttribute({}, cudaFuncAttributeMaxDynamicSharedMemorySize, {});",
                       fault.kernel, fault.amount - fault.static_bytes)}};
    case Kind::host_pointer:
      if (fault.pointer.memory == HostMemory::device_variable) {
        return {{"Name the variable in the kernel, or ask for its address on the device.", false,
                 fmt::format("void* address; cudaGetSymbolAddress(&address, {});",
                             fault.pointer.name)}};
      }
      return {
          {"Copy the data to memory from cudaMalloc, or keep it in memory from "
           "cudaMallocManaged. Pass a small object by value, not by reference."}};
  }
  return {};
}

template <class Item>
void add_new(std::vector<Item>& items, Item item) {
  if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
}

// Its line does not name the kernel, so it serves many.
bool is_in_wrapper(const LaunchFault& fault) {
  const std::string name = fault.kernel.substr(0, fault.kernel.find('<'));
  return !fault.function.empty() && !fault.symbol.empty() &&
         !contains(fault.launch.text, name.substr(name.rfind(':') + 1));
}

std::vector<std::string> details_of(Faults faults) {
  std::vector<std::string> lines;
  const LaunchFault& first = faults[0];
  for (const LaunchFault& fault : faults) {
    const bool is_pointer = fault.kind == Kind::host_pointer;
    if (is_pointer && argument_text(fault.pointer) != argument_text(first.pointer)) {
      add_new(lines, fmt::format("{:<13}{}: {}", "also", argument_text(fault.pointer),
                                 memory_text(fault.pointer)));
    }
    if (!fault.in_kernel.place.file.empty() && !fault.launch.place.file.empty()) {
      const char* use = fault.writes ? "written at" : "read at";
      add_new(lines, quoted(is_pointer ? use : "kernel", fault.in_kernel));
    }
    if (is_in_wrapper(fault))
      add_new(lines, fmt::format("{:<13}{}", "from", abbreviate(fault.function, 200)));
    if (fault.launch.place != first.launch.place) add_new(lines, quoted("also at", fault.launch));
    if (fault.kernel == first.kernel && fault.arch != first.arch) {
      add_new(lines, fmt::format("{:<13}{}, with a limit of {}", "on " + fault.arch, fault.amount,
                                 fault.limit));
    }
  }
  lines.resize(std::min(lines.size(), kMostQuotedLines));
  return lines;
}

Json evidence_of(Faults faults) {
  static constexpr auto kMemoryNames = std::to_array<std::string_view>(
      {"stack", "global", "literal", "malloc", "new", "vector", "device variable"});
  const LaunchFault& first = faults[0];
  Json evidence{{"kernel", first.kernel}};
  if (!first.launch.place.file.empty()) evidence["launch"] = shown(first.launch.place);
  if (!first.in_kernel.place.file.empty()) evidence["in_kernel"] = shown(first.in_kernel.place);
  if (first.kind == Kind::host_pointer) {
    evidence["argument"] = first.pointer.parameter + 1;
    evidence["offset"] = first.pointer.offset;
    evidence["memory"] = kMemoryNames.at(static_cast<std::size_t>(first.pointer.memory));
  } else {
    evidence["amount"] = first.amount;
    evidence["limit"] = first.limit;
  }
  if (!first.function.empty()) evidence["function"] = first.function;
  if (!first.part.empty()) evidence["part"] = first.part;
  std::vector<std::string> archs;
  for (const LaunchFault& fault : faults) add_new(archs, fault.arch);
  if (!first.arch.empty()) evidence["archs"] = archs;
  return evidence;
}

}  // namespace
}  // namespace launch_words

const std::string& subject_of(const LaunchFault& fault) {
  return fault.pointer.memory == HostMemory::device_variable ? fault.pointer.name : fault.kernel;
}

Finding launch_finding(std::span<const LaunchFault> faults, Severity severity,
                       const std::string& unless) {
  const LaunchFault& first = faults[0];
  Finding finding{.rule = launch_words::rule_of(first.kind),
                  .severity = severity,
                  .subject = subject_of(first),
                  .message = launch_words::message_of(first),
                  .evidence = launch_words::evidence_of(faults),
                  .details = launch_words::details_of(faults),
                  .fixes = launch_words::fixes_of(faults)};
  if (!unless.empty()) finding.message += ", unless " + unless;
  const Location& place = (first.launch.place.file.empty() ? first.in_kernel : first.launch).place;
  if (!place.file.empty()) finding.location = launch_words::shown(place);
  std::vector<std::string> others;
  for (const LaunchFault& fault : faults) {
    if (fault.kernel != first.kernel) launch_words::add_new(others, fault.kernel);
  }
  if (!others.empty()) {
    finding.details.push_back(
        fmt::format("{:<13}{}", "likewise", abbreviate(list_some(others), 200)));
    finding.evidence["other_instances"] = others.size();
  }
  return finding;
}

Finding barrier_finding(const BarrierFault& fault) {
  SyncFault sync = fault.fault;
  edit_places(sync, [](Location& place) { place = launch_words::shown(place); });
  Finding finding = sync_finding(sync, fault.kernel, std::nullopt);
  if (fault.launch.place.file.empty()) return finding;
  const Location launch = launch_words::shown(fault.launch.place);
  if (!finding.location) finding.location = launch;
  finding.evidence["launch"] = launch;
  finding.details.push_back(quoted("launched at", fault.launch));
  return finding;
}

}  // namespace cuda_doctor
