#include "kernels/sync/block_run.h"

namespace cuda_doctor::lockstep {
namespace {

// Calls `visit` with each 32-bit number that a known value has, and the threads that have it.
template <class Visit>
void for_each_group(const Value& value, ThreadSet threads, const Visit& visit) {
  if (value.is_constant()) return visit(static_cast<std::uint32_t>(value.bits), threads);
  while (threads.any()) {
    const auto number = static_cast<std::uint32_t>(value.at(threads.lowest()));
    ThreadSet group;
    threads.for_each([&](int thread) {
      if (static_cast<std::uint32_t>(value.at(thread)) == number) group.add(thread);
    });
    visit(number, group);
    threads = threads - group;
  }
}

Value vote(Code code, const Value& mask, const Value& data, const ThreadSet& threads,
           int thread_count) {
  const ThreadSet ayes = data.where_set(threads);
  std::vector<std::uint64_t> each(thread_count);
  threads.for_each([&](int thread) {
    const std::uint64_t voters = mask.at(thread) & threads.warps[thread / kLanes];
    const std::uint64_t votes = voters & ayes.warps[thread / kLanes];
    each[thread] = code == Code::ballot
                       ? votes
                       : static_cast<int>(code == Code::vote_all ? votes == voters : votes != 0);
  });
  return Value::of(std::move(each));
}

std::uint64_t block_vote(Code code, const ThreadSet& ayes, const ThreadSet& threads) {
  std::uint64_t count = 0;
  ayes.for_each([&](int /*thread*/) { ++count; });
  if (code == Code::barrier_count) return count;
  return static_cast<int>(code == Code::barrier_all ? ayes == threads : count != 0);
}

}  // namespace

Value BlockRun::active_mask(const State& state) const {
  const Doubt doubt = splits_.wider_than(Spread::warp) | state.ledger.gone;
  if (doubt.spread == Spread::thread) {
    return Value::unknown({Spread::warp, doubt.inputs | (trial_.launch.block ? 0 : kBlockSize)});
  }
  std::vector<std::uint64_t> each(thread_count_);
  for (int thread = 0; thread < thread_count_; ++thread)
    each[thread] = state.threads.warps[thread / kLanes];
  return Value::of(std::move(each));
}

void BlockRun::counted_barrier(const Operation& operation, const Value& number, const Value& count,
                               State& state) {
  const Spot spot = spot_of(operation);
  const Doubt doubt = number.doubt_among(state.threads) | count.doubt_among(state.threads);
  const auto expected = static_cast<std::uint32_t>(count.at(state.threads.lowest()));
  if (!number.is_known() || !count.is_constant() || expected == 0 ||
      doubt.spread == Spread::thread ||
      spread_of_part(state.threads, state.ledger.alive) == Spread::thread) {
    return meetings_.lose_counted(spot, doubt.inputs);
  }
  for_each_group(number, state.threads, [&](std::uint32_t one, const ThreadSet& group) {
    meetings_.arrive_counted(state.ledger, spot, one, expected, group);
  });
}

void BlockRun::barrier(const Operation& operation, State& state) {
  spend(8 + 4 * state.ledger.debts.size());
  const Spot spot = spot_of(operation);
  const Value number = read(operation.inputs[0], state);
  const Value count = operation.has_count ? read(operation.inputs[1], state) : Value();
  const bool is_for_all =
      !operation.has_count || (trial_.launch.block && count.is_constant() &&
                               count.bits == static_cast<std::uint64_t>(thread_count_) &&
                               (notebook_.kernel().effects & kArrives) == 0);
  const Doubt doubt = splits_.wider_than(Spread::block);
  bool is_complete = false;
  if (doubt.spread != Spread::block) {
    meetings_.work(state.ledger, state.threads, false);
    if (is_for_all) meetings_.lose_count(state.ledger, spot, false, doubt.inputs);
    meetings_.lose_counted(spot, doubt.inputs);
  } else if (!is_for_all) {
    counted_barrier(operation, number, count, state);
  } else if (number.doubt_among(state.threads).spread != Spread::block ||
             (!number.is_known() && state.threads != state.ledger.alive)) {
    meetings_.lose_count(state.ledger, spot, false, number.doubt_among(state.threads).inputs);
  } else if (number.is_known()) {
    const Channel channel{.number = static_cast<std::uint32_t>(number.at(state.threads.lowest()))};
    is_complete = meetings_.arrive(state.ledger, spot, channel, state.threads);
  }
  if (!operation.has_data) return;
  const Value data = read(operation.inputs.back(), state);
  const bool is_exact = is_complete && state.ledger.gone.spread == Spread::block;
  if (is_exact && data.is_known()) {
    return write_all(
        operation,
        Value::of(block_vote(operation.code, data.where_set(state.threads), state.threads)), state);
  }
  const Inputs inputs = data.doubt_among(state.threads).inputs | state.ledger.gone.inputs;
  write_all(
      operation,
      Value::unknown({is_for_all ? Spread::block : Spread::warp, is_complete ? inputs : kData}),
      state);
}

void BlockRun::warp_operation(const Operation& operation, State& state) {
  spend(8 + 4 * state.ledger.debts.size());
  const Spot spot = spot_of(operation);
  const Value mask = read(operation.inputs[0], state);
  Doubt doubt = splits_.wider_than(Spread::warp);
  if (!mask.is_known()) doubt = doubt | Doubt{Spread::thread, mask.doubt.inputs};
  if (doubt.spread != Spread::thread) {
    for_each_group(mask, state.threads, [&](std::uint32_t lanes, const ThreadSet& group) {
      spend(mask.each ? thread_count_ / 8 : 0);
      // PTX does not say what becomes of a lane that its own mask leaves out.
      if ((group - group.whole_warps(lanes)).any()) {
        doubt = {Spread::thread, trial_.launch.block ? kData : kBlockSize};
      }
    });
  }
  if (doubt.spread == Spread::thread) {
    meetings_.work(state.ledger, state.threads, false);
    meetings_.lose_count(state.ledger, spot, true, doubt.inputs);
    met_apart_ = met_apart_ | state.threads;
    if (operation.has_data)
      doubt = doubt | read(operation.inputs.back(), state).doubt_among(state.threads);
    return write_all(operation, Value::unknown(doubt), state);
  }
  bool is_exact = state.ledger.gone.spread != Spread::thread;
  for_each_group(mask, state.threads, [&](std::uint32_t lanes, const ThreadSet& group) {
    if (meetings_.arrive(state.ledger, spot, {operation.opcode, lanes}, group)) return;
    is_exact = false;
    met_apart_ = met_apart_ | group;
  });
  if (is_shuffle(operation.code)) return shuffle(operation, mask, is_exact, state);
  if (operation.outputs.empty()) return;
  const Value data = operation.has_data ? read(operation.inputs.back(), state) : Value();
  if (operation.code != Code::other_warp && is_exact && data.is_known()) {
    spend(thread_count_ / 8);
    return write_all(operation, vote(operation.code, mask, data, state.threads, thread_count_),
                     state);
  }
  const bool is_one_for_all =
      operation.code != Code::other_warp || operation.opcode.starts_with("redux");
  Value result =
      Value::unknown({is_one_for_all ? Spread::warp : Spread::thread,
                      data.doubt_among(state.threads).inputs | state.ledger.gone.inputs});
  if (operation.code == Code::other_warp) result.doubt.inputs |= kData;
  result.depend_on(mask, state.threads);
  write_all(operation, result, state);
}

}  // namespace cuda_doctor::lockstep
