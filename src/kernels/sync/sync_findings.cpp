#include "kernels/sync/sync_findings.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "util/text.h"

namespace cuda_doctor {
namespace {

using FaultKind = SyncFault::Kind;

constexpr int kLanesOfWarp = 32;

std::string place_text(const std::optional<Location>& place) {
  if (!place || place->file.empty()) return "an unknown line";
  return fmt::format("{}:{}", place->file.substr(place->file.find_last_of('/') + 1), place->line);
}

std::string size_text(const ptx::Dim3& size) {
  if (size.z != 1) return fmt::format("{} x {} x {}", size.x, size.y, size.z);
  return size.y != 1 ? fmt::format("{} x {}", size.x, size.y) : std::to_string(size.x);
}

std::string index_text(const ptx::Dim3& index, bool has_y, bool has_z) {
  if (has_z) return fmt::format("({}, {}, {})", index.x, index.y, index.z);
  return has_y ? fmt::format("({}, {})", index.x, index.y) : std::to_string(index.x);
}

ptx::Dim3 thread_index(int thread, const ptx::Dim3& block) {
  return {thread % block.x, thread / block.x % block.y, thread / block.x / block.y};
}

std::string thread_text(int thread, const ptx::Dim3& block) {
  return "thread " + index_text(thread_index(thread, block), block.y > 1, block.z > 1);
}

// "lane 3", "lanes 0-7, 16".
std::string lanes_text(std::uint32_t lanes) {
  std::vector<std::string> runs;
  for (std::uint64_t rest = lanes; rest != 0;) {
    const int first = std::countr_zero(rest);
    const int end = first + std::countr_one(rest >> first);
    runs.push_back(end == first + 1 ? std::to_string(first) : fmt::format("{}-{}", first, end - 1));
    rest = rest >> end << end;
  }
  return fmt::format("{} {}", std::has_single_bit(lanes) ? "lane" : "lanes", fmt::join(runs, ", "));
}

std::string times_text(std::int64_t times) {
  return times == 1 ? "once" : times == 2 ? "twice" : fmt::format("{} times", times);
}

std::string what_happens(const SyncFault& fault) {
  const std::string one = thread_text(fault.thread, fault.block);
  const std::string other = thread_text(fault.other_thread, fault.block);
  const std::string& name = fault.operation;
  switch (fault.kind) {
    case FaultKind::barrier_skipped:
      if (fault.other_times == 0) {
        return fmt::format("{} waits at {} while {} skips it and runs on", one, name, other);
      }
      return fmt::format("{} reaches {} {} and {} only {}", one, name, times_text(fault.times),
                         other, times_text(fault.other_times));
    case FaultKind::barriers_differ:
      return fmt::format("{} waits at this {} while {} of the same warp waits at the one at {}",
                         one, name, other, place_text(fault.other_place));
    case FaultKind::barrier_short:
      return fmt::format("{} waits at a barrier for {} threads, but {} come, while {} waits at {}",
                         one, fault.expected, fault.arrived, other, place_text(fault.other_place));
    case FaultKind::lanes_missing:
      return fmt::format(
          "{} calls {} with the mask {:#010x}, which names {} of its warp, but {} skips "
          "it and runs on",
          one, name, fault.mask, lanes_text(fault.lanes), other);
    case FaultKind::lane_read:
      return fmt::format(
          "{} takes a value by {} from lane {}, which {}, and the result is stored at {}", one,
          name, fault.other_thread % kLanesOfWarp,
          fault.is_past_block()     ? "the block does not have"
          : fault.is_outside_mask() ? fmt::format("the mask {:#010x} leaves out", fault.mask)
                                    : "does not take part",
          place_text(fault.other_place));
  }
  return "";
}

std::vector<std::string> premises_text(const SyncFault& fault) {
  const SyncPremises& premises = fault.premises;
  std::vector<std::string> parts;
  if (premises.block_size) {
    parts.push_back(fmt::format("blocks have, for example, {} threads", size_text(fault.block)));
  }
  if (premises.grid)
    parts.push_back(fmt::format("the grid has {} block", size_text(*premises.grid)));
  if (premises.block_index && fault.block_index) {
    parts.push_back(
        fmt::format("the grid has more than {}", count_of(fault.block_index->x, "block")));
  }
  for (const ArgumentValue& argument : premises.arguments) {
    const std::string member =
        argument.offset == 0 ? "" : fmt::format("the member at byte {} of ", argument.offset);
    parts.push_back(
        fmt::format("{}argument {} is {}", member, argument.parameter + 1, argument.value));
  }
  for (const Location& condition : premises.conditions) {
    parts.push_back(fmt::format("the condition at {} leads there", place_text(condition)));
  }
  return parts;
}

std::string advice_for(const SyncFault& fault) {
  switch (fault.kind) {
    case FaultKind::barrier_skipped:
      return "Let every thread of the block reach the barrier equally often: move it out of the "
             "condition, or loop on an index that all threads share, and guard only the work";
    case FaultKind::barriers_differ:
      return "End the condition before the barrier, so that all threads wait at the same one";
    case FaultKind::barrier_short:
      return fmt::format(
          "Give the barrier the number of threads that come to it, {}, or let {} come",
          fault.arrived, fault.expected);
    case FaultKind::lanes_missing:
      return "Let every lane make the call, with the condition as part of its value, or take the "
             "mask "
             "from __ballot_sync(0xffffffff, condition) before the branch";
    case FaultKind::lane_read:
      return fault.is_past_block() ? "Make the block a multiple of 32 threads, or use the value "
                                     "only where the lane that "
                                     "it comes from exists"
                                   : "Keep every lane in the shuffle and give the idle ones a "
                                     "neutral value, or use the "
                                     "value only where the lane that it comes from takes part";
  }
  return "";
}

Json triple(const ptx::Dim3& size) {
  return Json::array({size.x, size.y, size.z});
}

Json evidence_of(const SyncFault& fault, const std::optional<Location>& launch) {
  Json threads = Json::array({triple(thread_index(fault.thread, fault.block))});
  if (!fault.is_past_block())
    threads.push_back(triple(thread_index(fault.other_thread, fault.block)));
  Json evidence{
      {"operation", fault.operation}, {"block", triple(fault.block)}, {"threads", threads}};
  if (launch) evidence["launch"] = *launch;
  if (fault.condition) evidence["condition"] = *fault.condition;
  if (fault.other_place) evidence["other_place"] = *fault.other_place;
  if (!fault.calls.empty()) evidence["called_from"] = fault.calls;
  if (fault.block_index) evidence["block_index"] = triple(*fault.block_index);
  if (fault.times != 0) evidence["times"] = Json::array({fault.times, fault.other_times});
  if (fault.is_of_warp()) evidence["mask"] = fault.mask;
  if (fault.kind == FaultKind::lanes_missing) evidence["missing_lanes"] = fault.lanes;
  if (fault.premises.count() != 0) evidence["only_if"] = premises_text(fault);
  return evidence;
}

std::vector<std::string> details_of(const SyncFault& fault, const std::optional<Location>& launch) {
  std::vector<std::string> lines;
  const auto add = [&](std::string_view label, const std::string& text) {
    lines.push_back(fmt::format("{:<13}{}", label, text));
  };
  if (fault.condition) add("parted at", place_text(fault.condition));
  for (const Location& call : fault.calls) add("called from", place_text(call));
  if (launch) add("launched at", place_text(launch));
  std::string block = size_text(fault.block);
  if (const std::optional<ptx::Dim3>& index = fault.block_index) {
    block += ", blockIdx " + index_text(*index, index->y != 0, index->z != 0);
  }
  add("block size",
      fault.premises.block_size ? block + " (the launch's size is not known)" : block);
  return lines;
}

}  // namespace

Severity severity_of(const SyncFault& fault) {
  if (fault.premises.block_size) return Severity::note;
  return fault.premises.count() == 0 ? Severity::error : Severity::warning;
}

Finding sync_finding(const SyncFault& fault, const std::string& kernel,
                     const std::optional<Location>& launch) {
  std::string message = fmt::format("in {}, {}", kernel, what_happens(fault));
  if (fault.premises.count() != 0) {
    message += fmt::format(", if {}", fmt::join(premises_text(fault), " and "));
  }
  return {.rule = fault.is_of_warp() ? Rule::kDivergentWarpSync : Rule::kDivergentBarrier,
          .severity = severity_of(fault),
          .subject = kernel,
          .message = std::move(message),
          .location = fault.place ? fault.place : launch,
          .evidence = evidence_of(fault, launch),
          .details = details_of(fault, launch),
          .fixes = {{advice_for(fault)}}};
}

}  // namespace cuda_doctor
