#pragma once

#include <deque>
#include <span>

#include "kernels/sync/meetings.h"

namespace cuda_doctor::lockstep {

// One Trial. Branches and calls are in run_control.cpp, values and memory in run_data.cpp, barriers
// and warp operations in run_meetings.cpp, and what shuffles read in run_shuffles.cpp.
class BlockRun {
 public:
  BlockRun(Notebook& notebook, const Trial& trial);
  Outcome run() &&;

 private:
  struct Frame {
    const Routine& routine;
    const Slice& slice;
    Spot call;
    std::vector<std::uint64_t> arguments;  // the caller's variables, which it uses in place
    std::vector<Value> temporaries;        // registers that do not outlive their block
  };
  // A shuffle that read from a lane that was not there.
  struct BadShuffle {
    Spot spot;
    std::uint32_t mask;
    int debt;  // by which the lanes may yet come; 0 if they cannot
    Spot parting;
    Assumptions assumed;
  };
  struct GiveUp {};

  void spend(std::size_t steps);
  Spot spot_of(const Operation& operation);
  Frame& frame() { return frames_.back(); }

  void run_until(int block, int until, State& state);
  int branch(int block, int until, State& state);
  void part(const Block& block, Split split, const ThreadSet& taken, State& state);
  bool widen(const Split& split, State& state);
  void follow_both(const Block& block, Split split, const BadReads& bad_choice, State& state);
  int follow_leaving(const Block& block, int until, Split split, State& state);
  void run_inside(const Split& split, int block, int until, State& state);
  void doubt_exit(Ledger& ledger, const ThreadSet& leavers, Doubt doubt) const;
  void exit(State& state);
  void call(const Slice::Step& step, State& state);
  void call_unseen(const Slice::Step& step, State& state);

  void execute(const Slice::Step& step, State& state);
  Value read(const Input& input, const State& state);
  Value special(const Input& input) const;
  void write(int output, Value value, State& state);
  void write_all(const Operation& operation, const Value& value, State& state);
  std::uint64_t address_of(const Input& variable);
  Value address_in(const Operation& operation, const State& state);
  void compute(const Operation& operation, State& state);
  Value argument(std::uint64_t address, int size);
  void load(const Operation& operation, State& state);
  void store(const Operation& operation, State& state);
  void forget_object(std::uint64_t address, State& state) const;

  void barrier(const Operation& operation, State& state);
  void counted_barrier(const Operation& operation, const Value& number, const Value& count,
                       State& state);
  void warp_operation(const Operation& operation, State& state);
  void shuffle(const Operation& operation, const Value& mask, bool is_exact, State& state);
  std::uint16_t note_bad_shuffle(Spot spot, std::uint32_t mask, int source, const State& state);
  void publish(const Operation& operation, const Value& value, bool is_shared, const State& state);
  Value active_mask(const State& state) const;

  Notebook& notebook_;
  const Trial& trial_;
  int thread_count_;  // without a block size, one warp stands for all
  std::int64_t steps_ = 0;
  std::deque<Frame> frames_;
  Splits splits_;
  int splits_made_ = 0;
  Verdicts verdicts_;
  Meetings meetings_;
  std::array<Value, 3> thread_index_;
  std::vector<Spot> left_by_;  // for each thread, the branch by which it last went its own way
  ThreadSet met_apart_;        // have been at a warp operation without all that its mask names
  std::vector<BadShuffle> bad_shuffles_;
};

}  // namespace cuda_doctor::lockstep
