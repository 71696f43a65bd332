#pragma once

#include <map>
#include <set>

#include "kernels/sync/splits.h"
#include "kernels/sync/trial.h"

namespace cuda_doctor::lockstep {

// Writes down what a run shows.
class Verdicts {
 public:
  explicit Verdicts(const Notebook& notebook) : notebook_(notebook) {}

  // `wanted` stood in the way.
  void leave_undecided(Spot spot, Inputs wanted = 0);
  void ask_for_everything(Spot spot);

  // A fault with `unless_paid` is dropped if that debt is paid or lost sight of.
  void show(SyncFault fault, Spot spot, Spot parting, const Assumptions& assumed,
            int unless_paid = 0);
  // The run goes on only for those values of `inputs` with which threads do not return.
  void note_guard(Inputs inputs) { guards_ |= inputs; }
  void note_paid(int debt) { paid_.insert(debt); }

  void count_arrivals(Spot spot, const ThreadSet& threads, bool is_exact);

  Outcome finish(bool is_finished) &&;

 private:
  struct Arrivals {
    bool is_exact = true;
    std::map<decltype(ThreadSet::warps), std::int64_t> by_threads;

    std::int64_t of(int thread) const;
  };
  struct Candidate {
    Shown shown;
    Spot parting;
    int unless_paid;
  };

  void want(Inputs inputs);

  const Notebook& notebook_;
  Outcome outcome_;
  std::vector<Candidate> candidates_;
  std::set<int> paid_;
  Inputs guards_ = 0;
  std::map<Spot, Arrivals> arrivals_;
};

}  // namespace cuda_doctor::lockstep
