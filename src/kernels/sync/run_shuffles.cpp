#include <limits>

#include "kernels/sync/block_run.h"

namespace cuda_doctor::lockstep {
namespace {

// The lane that a shuffle reads, as the PTX manual defines it; none if it is out of range.
std::optional<int> source_lane(Code code, int lane, std::uint64_t distance, std::uint64_t limits) {
  const int by = static_cast<int>(distance & 31);
  const int segment = static_cast<int>(limits >> 8 & 31);
  const int bound = (lane & segment) | (static_cast<int>(limits & 31) & ~segment);
  if (code == Code::shuffle_up) return lane - by >= bound ? std::optional(lane - by) : std::nullopt;
  const int source = code == Code::shuffle_down  ? lane + by
                     : code == Code::shuffle_xor ? lane ^ by
                                                 : (lane & segment) | (by & ~segment);
  return source <= bound ? std::optional(source) : std::nullopt;
}

// The lanes that a shuffle may read, whatever its distance.
std::uint32_t segment_of(int lane, const Value& limits, int thread) {
  const int width =
      limits.is_known() ? kLanes - static_cast<int>(limits.at(thread) >> 8 & 31) : kLanes;
  if (width == kLanes || !std::has_single_bit(static_cast<unsigned>(width))) return kAllLanes;
  return ((1U << width) - 1) << (lane & -width);
}

}  // namespace

// Returns the number for BadRead::shuffle, or 0 if nothing can be shown from this read.
std::uint16_t BlockRun::note_bad_shuffle(Spot spot, std::uint32_t mask, int source,
                                         const State& state) {
  BadShuffle bad{spot, mask, 0, source < thread_count_ ? left_by_[source] : kNone};
  if ((mask >> source % kLanes & 1) == 0) {
    bad.parting = kNone;
  } else if (state.ledger.alive.has(source)) {
    const std::vector<Debt>& debts = state.ledger.debts;
    const auto debt = std::find_if(debts.rbegin(), debts.rend(), [&](const Debt& one) {
      return one.spot == spot && one.missing.has(source);
    });
    if (debt == debts.rend()) return 0;
    bad.debt = debt->number;
    bad.parting = debt->parting;
  } else if (source < thread_count_ && met_apart_.has(source)) {
    return 0;  // it may have come to another instruction before it exited
  }
  const auto is_same = [&](const BadShuffle& last) {
    return std::tie(last.spot, last.mask, last.debt, last.parting) ==
           std::tie(spot, mask, bad.debt, bad.parting);
  };
  bad.assumed = splits_.assumptions();
  if (bad_shuffles_.empty() || !is_same(bad_shuffles_.back()) ||
      bad_shuffles_.back().assumed.branches != bad.assumed.branches) {
    if (bad_shuffles_.size() == std::numeric_limits<std::uint16_t>::max()) throw GiveUp();
    bad_shuffles_.push_back(std::move(bad));
  }
  return static_cast<std::uint16_t>(bad_shuffles_.size());
}

void BlockRun::shuffle(const Operation& operation, const Value& mask, bool is_exact, State& state) {
  const Spot spot = spot_of(operation);
  const ThreadSet& threads = state.threads;
  const Value distance = read(operation.inputs[1], state);
  const Value limits = read(operation.inputs[2], state);
  const Value data = read(operation.inputs[3], state);
  const bool is_aimed = distance.is_known() && limits.is_known();
  const Doubt aim = distance.doubt_among(threads) | limits.doubt_among(threads);
  const Doubt gone = state.ledger.gone;
  if (gone.spread == Spread::thread) verdicts_.leave_undecided(spot, gone.inputs);

  Value result = Value::unknown(data.doubt_among(threads));
  if (result.doubt.spread == Spread::thread && operation.code == Code::shuffle_index &&
      aim.spread != Spread::thread && limits.is_constant() && (limits.bits & 0x1F1F) == 0x1F) {
    result.doubt.spread = Spread::warp;
  }
  result.doubt.inputs |= aim.inputs | gone.inputs;
  Value in_range =
      Value::unknown({Spread::thread, aim.inputs | (trial_.launch.block ? 0 : kBlockSize)});
  const bool wants_range = operation.outputs.size() > 1 && operation.outputs[1] != kNone &&
                           frame().slice.slots[operation.outputs[1]] != kNone;
  const bool is_whole = mask.is_constant() && static_cast<std::uint32_t>(mask.bits) == kAllLanes &&
                        threads == threads.whole_warps();
  if (trial_.launch.block && (!is_whole || wants_range || data.is_known() || data.bad_reads)) {
    spend(thread_count_ / 4);
    std::vector<std::uint64_t> values(thread_count_);
    std::vector<std::uint64_t> ranges(thread_count_);
    std::vector<BadRead> bad(thread_count_);
    bool reads_absent = false;
    threads.for_each([&](int thread) {
      const int lane = thread % kLanes;
      const auto named = static_cast<std::uint32_t>(mask.at(thread));
      const std::uint32_t present = named & threads.warps[thread / kLanes];
      if (!is_aimed) {
        reads_absent = reads_absent || (segment_of(lane, limits, thread) & ~present) != 0;
        return;
      }
      const auto from = source_lane(operation.code, lane, distance.at(thread), limits.at(thread));
      const int source = thread - lane + from.value_or(lane);
      ranges[thread] = static_cast<int>(from.has_value());
      if ((present >> source % kLanes & 1) != 0) {
        if (data.is_known()) values[thread] = data.at(source);
        if (data.bad_reads) bad[thread] = (*data.bad_reads)[source];
        return;
      }
      reads_absent = true;
      if (!trial_.runs_everything || gone.spread == Spread::thread) return;
      bad[thread] = {note_bad_shuffle(spot, named, source, state),
                     static_cast<std::uint16_t>(thread), static_cast<std::uint16_t>(source)};
    });
    if (reads_absent && is_aimed) verdicts_.ask_for_everything(spot);
    if (reads_absent && !is_aimed) verdicts_.leave_undecided(spot, aim.inputs);
    if (reads_absent) result.doubt.spread = Spread::thread;
    if (is_aimed) in_range = Value::of(std::move(ranges));
    if (is_aimed && is_exact && !reads_absent && data.is_known())
      result = Value::of(std::move(values));
    if (std::ranges::any_of(bad, [](const BadRead& one) { return one.shuffle != 0; })) {
      result.bad_reads = std::make_shared<const std::vector<BadRead>>(std::move(bad));
    }
  }
  write(operation.outputs[0], std::move(result), state);
  if (wants_range) write(operation.outputs[1], std::move(in_range), state);
}

// A value from a missing lane is a fault once it is stored where it matters. In shared memory that
// is only clear where one lane stores for its warp: others' slots are often never read.
void BlockRun::publish(const Operation& operation, const Value& value, bool is_shared,
                       const State& state) {
  if (!value.bad_reads || splits_.wider_than(Spread::warp).spread == Spread::thread ||
      state.ledger.gone.spread == Spread::thread) {
    return;
  }
  const Assumptions assumed = splits_.assumptions();
  std::uint16_t last = 0;
  state.threads.for_each([&](int thread) {
    const BadRead read = (*value.bad_reads)[thread];
    if (read.shuffle == 0 || read.shuffle == last) return;
    if (is_shared && !std::has_single_bit(state.threads.warps[thread / kLanes])) return;
    last = read.shuffle;
    const BadShuffle& bad = bad_shuffles_[read.shuffle - 1];
    // A further unknown condition may be the very one that keeps the value out.
    const auto was_assumed = [&](const auto& one) {
      return bad.assumed.branches.contains(one.first);
    };
    if (!std::ranges::all_of(assumed.branches, was_assumed)) return;
    spend(16);
    verdicts_.show({.kind = SyncFault::Kind::lane_read,
                    .other_place = notebook_.place_of(spot_of(operation)),
                    .thread = read.reader,
                    .other_thread = read.source,
                    .mask = bad.mask},
                   bad.spot, bad.parting, bad.assumed, bad.debt);
  });
}

}  // namespace cuda_doctor::lockstep
