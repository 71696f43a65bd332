#include <utility>

#include "kernels/sync/block_run.h"

namespace cuda_doctor::lockstep {
namespace {

// Both bound this program's own stack.
constexpr std::size_t kDeepestSplits = 300;
constexpr std::size_t kDeepestCalls = 64;

// Of a function without barriers, under an unknown condition.
constexpr int kDeepestRecursion = 2;

}  // namespace

BlockRun::BlockRun(Notebook& notebook, const Trial& trial)
    : notebook_(notebook),
      trial_(trial),
      thread_count_(kLanes),
      verdicts_(notebook),
      meetings_(notebook, splits_, verdicts_, trial.runs_everything) {
  thread_index_.fill(Value::unknown({Spread::thread, kBlockSize}));
  if (const std::optional<ptx::Dim3>& block = trial.launch.block) {
    thread_count_ = static_cast<int>(block->x * block->y * block->z);
    const std::array sizes{block->x, block->y, block->z};
    for (std::int64_t axis = 0, stride = 1; axis < 3; stride *= sizes[axis++]) {
      std::vector<std::uint64_t> each(thread_count_);
      for (int thread = 0; thread < thread_count_; ++thread)
        each[thread] = thread / stride % sizes[axis];
      thread_index_[axis] = Value::of(std::move(each));
    }
  }
  left_by_.assign(thread_count_, kNone);
}

Outcome BlockRun::run() && {
  const bool all = trial_.runs_everything;
  const Slice& slice = slice_of(notebook_.kernel(), {all, all, all});
  frames_.push_back({notebook_.kernel(), slice, kNone});
  frame().temporaries.resize(slice.slot_count - slice.lasting_slots);
  State state{.threads = ThreadSet::first(thread_count_)};
  state.registers.resize(slice.lasting_slots);
  state.ledger.alive = state.threads;
  if (!trial_.launch.block) state.ledger.gone.spread = Spread::thread;
  bool is_finished = true;
  try {
    run_until(0, kNone, state);
  } catch (const GiveUp&) {
    is_finished = false;
  }
  meetings_.finish();
  Outcome outcome = std::move(verdicts_).finish(is_finished);
  outcome.has_trapped = is_finished && state.is_void;
  outcome.steps = steps_;
  return outcome;
}

Outcome run_trial(Notebook& notebook, const Trial& trial) {
  return BlockRun(notebook, trial).run();
}

void BlockRun::spend(std::size_t steps) {
  steps_ += static_cast<std::int64_t>(steps);
  if (steps_ > trial_.steps) throw GiveUp();
}

Spot BlockRun::spot_of(const Operation& operation) {
  return notebook_.spot_of(frame().call, frame().routine, operation);
}

void BlockRun::run_until(int block, int until, State& state) {
  const Slice& slice = frame().slice;
  while (block != until && block != kNone && state.is_running()) {
    const int end = slice.first_step[block + 1];
    spend(1 + end - slice.first_step[block]);
    for (int at = slice.first_step[block]; at < end; ++at) {
      execute(slice.steps[at], state);
      if (slice.steps[at].operation->code >= Code::call && !state.is_running()) return;
    }
    const Block& current = frame().routine.blocks[block];
    if (current.taken == kNone) {
      block = current.next;
    } else {
      block = slice.keeps_branch[block] ? branch(block, until, state) : current.join;
    }
  }
  if (block == kNone && frames_.size() == 1 && state.is_running()) exit(state);
}

void BlockRun::exit(State& state) {
  meetings_.exit(state.ledger, state.threads);
  const Spot parting = splits_.parting_from(ThreadSet::first(thread_count_));
  if (parting != kNone) state.threads.for_each([&](int thread) { left_by_[thread] = parting; });
  state.threads = {};
}

void BlockRun::run_inside(const Split& split, int block, int until, State& state) {
  if (splits_.open.size() >= kDeepestSplits) throw GiveUp();
  spend(8 + state.size() / 4);
  splits_.open.push_back(split);
  run_until(block, until, state);
  splits_.open.pop_back();
}

// Returns the block to go on with.
int BlockRun::branch(int index, int until, State& state) {
  const Block& block = frame().routine.blocks[index];
  const Operation& operation = frame().routine.operations[block.end - 1];
  const Value condition = read(operation.inputs[0], state);
  if (condition.is_constant()) return condition.bits != 0 ? block.taken : block.next;
  const int staying = block.leaving == block.next ? block.taken : block.next;
  Split split{.spot = spot_of(operation), .number = ++splits_made_, .threads = state.threads};
  if (condition.is_known()) {
    spend(thread_count_ / 16);
    const ThreadSet taken = condition.where_set(state.threads);
    if (taken == state.threads) return block.taken;
    if (!taken.any()) return block.next;
    part(block, split, taken, state);
    return block.leaving == kNone ? block.join : staying;
  }
  split.doubt = condition.doubt;
  if (block.is_in_loop && !widen(split, state)) {
    state.is_void = true;
    return until;
  }
  if (block.leaving != kNone) return follow_leaving(block, until, split, state);
  follow_both(block, split, condition.bad_reads, state);
  return block.join;
}

void BlockRun::part(const Block& block, Split split, const ThreadSet& taken, State& state) {
  // Those who leave go first, so that nobody waits for them.
  const int first = block.leaving == kNone ? block.next : block.leaving;
  State early = state;
  early.threads = first == block.taken ? taken : state.threads - taken;
  split.is_known = true;
  split.others = state.threads = state.threads - early.threads;
  run_inside(split, first, block.leaving == kNone ? block.join : kNone, early);
  state.ledger = std::move(early.ledger);
  state.is_void = early.is_void;
  if (block.leaving != kNone) return;
  split.others = split.threads - split.others;
  run_inside(split, block.taken, block.join, state);
  if (state.is_void) return;
  state.merge(early, thread_count_, {});
  Meetings::rejoin(state.ledger, state.threads);
}

// On a later round of a loop whose end is unknown, values that change become unknown. Returns false
// once another round would show nothing new.
bool BlockRun::widen(const Split& split, State& state) {
  const State* last = nullptr;
  int rounds = 0;
  for (const Split& open : splits_.open) {
    if (open.spot != split.spot || open.entry == nullptr || open.threads != split.threads) continue;
    last = open.entry;
    ++rounds;
  }
  if (last == nullptr) return true;
  State wider = *last;
  const bool says_less = wider.merge(state, thread_count_, {.inputs = split.doubt.inputs});
  state.registers = std::move(wider.registers);
  state.memory = std::move(wider.memory);
  // The second round is always run: only it shows which values depend on when a thread leaves.
  return says_less || rounds < 2 || state.ledger.gone != last->ledger.gone;
}

void BlockRun::doubt_exit(Ledger& ledger, const ThreadSet& leavers, Doubt doubt) const {
  if (!leavers.any()) return;
  doubt = doubt | splits_.wider_than(Spread::block) | Doubt{spread_of_part(leavers, ledger.alive)};
  if (doubt.spread != Spread::block) ledger.gone = ledger.gone | doubt;
}

void BlockRun::follow_both(const Block& block, Split split, const BadReads& bad_choice,
                           State& state) {
  const State entry = block.is_in_loop ? state : State();
  if (block.is_in_loop) split.entry = &entry;
  State other = state;
  run_inside(split, block.taken, block.join, other);
  split.number = ++splits_made_;
  run_inside(split, block.next, block.join, state);
  if (other.is_void) return;
  if (state.is_void) {
    state = std::move(other);
    return;
  }
  const ThreadSet in_both = state.ledger.alive & other.ledger.alive;
  state.ledger.merge(other.ledger);
  doubt_exit(state.ledger, state.ledger.alive - in_both, split.doubt);
  state.merge(other, thread_count_, split.doubt, bad_choice);
}

// Threads that may have left are carried on with the others, and Ledger::gone says so.
int BlockRun::follow_leaving(const Block& block, int until, Split split, State& state) {
  const int staying = block.leaving == block.next ? block.taken : block.next;
  State left = state;
  run_inside(split, block.leaving, kNone, left);
  if (!block.is_in_loop || left.is_void) verdicts_.note_guard(split.doubt.inputs);
  if (left.is_void) return staying;
  doubt_exit(state.ledger, state.threads, split.doubt);
  if (!block.is_in_loop) return staying;
  const State entry = state;
  split.entry = &entry;
  split.is_passed = true;
  run_inside(split, staying, until, state);
  if (state.is_void) {
    state = std::move(left);
    state.ledger.gone = entry.ledger.gone;
  }
  return until;
}

void BlockRun::call_unseen(const Slice::Step& step, State& state) {
  const Operation& operation = *step.operation;
  if (operation.callee != nullptr && operation.callee->never_returns) {
    state.is_void = true;
    return;
  }
  const Effects effects = frame().routine.effects_of(operation);
  if ((effects & kHidesCode) != 0) {
    for (const bool of_warps : {false, true}) {
      meetings_.lose_count(state.ledger, spot_of(operation), of_warps, kData);
    }
    meetings_.lose_counted(spot_of(operation), kData);
  }
  if ((effects & kWrites) == 0) return;
  const bool prints = operation.callee != nullptr && operation.callee->function->name == "vprintf";
  meetings_.work(state.ledger, state.threads, prints);
  for (const Input& variable : operation.inputs) {
    const std::uint64_t address = address_of(variable);
    if (!prints && state.memory.holds_local_address(address, address + kSlotBytes, state.threads)) {
      forget_object(kAnyLocal, state);
    }
  }
}

void BlockRun::call(const Slice::Step& step, State& state) {
  const Operation& operation = *step.operation;
  std::vector<std::uint64_t> arguments;
  arguments.reserve(operation.inputs.size());
  for (const Input& variable : operation.inputs) arguments.push_back(address_of(variable));
  const auto forget = [&](std::uint64_t variable) {
    state.memory.forget(variable, variable + kSlotBytes);
  };
  if (operation.has_result) forget(arguments.back());
  Routine* const callee = operation.callee;
  const auto is_callee = [&](const Frame& open) { return &open.routine == callee; };
  if (callee == nullptr || !callee->is_understood ||
      ((callee->effects & kMeets) == 0 && splits_.innermost_unknown() != 0 &&
       std::ranges::count_if(frames_, is_callee) >= kDeepestRecursion)) {
    call_unseen(step, state);
  } else {
    if (frames_.size() >= kDeepestCalls) throw GiveUp();
    const Slice& slice = slice_of(*callee, step.wants);
    spend(4 + slice.slot_count / 8);
    frames_.push_back({*callee, slice, spot_of(operation), arguments,
                       std::vector<Value>(slice.slot_count - slice.lasting_slots)});
    std::vector<Value> saved =
        std::exchange(state.registers, std::vector<Value>(slice.lasting_slots));
    run_until(0, kNone, state);
    state.registers = std::move(saved);
    frames_.pop_back();
    state.memory.forget(local_address(frames_.size() + 1, 0), local_address(frames_.size() + 2, 0));
  }
  if (operation.has_result) arguments.pop_back();
  std::ranges::for_each(arguments, forget);
}

}  // namespace cuda_doctor::lockstep
