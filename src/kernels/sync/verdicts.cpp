#include "kernels/sync/verdicts.h"

#include "kernels/sync/opcodes.h"

namespace cuda_doctor::lockstep {

void Verdicts::want(Inputs inputs) {
  if (inputs != 0 && (inputs & kData) == 0 && std::ranges::count(outcome_.wanted, inputs) == 0) {
    outcome_.wanted.push_back(inputs);
  }
}

void Verdicts::leave_undecided(Spot spot, Inputs wanted) {
  outcome_.undecided.insert(notebook_.site_of(spot));
  want(wanted);
}

void Verdicts::ask_for_everything(Spot spot) {
  leave_undecided(spot);
  outcome_.needs_everything = true;
}

void Verdicts::show(SyncFault fault, Spot spot, Spot parting, const Assumptions& assumed,
                    int unless_paid) {
  // The toolkit's own kernels are launched by code that knows what they need.
  if (!notebook_.site_of(spot).operation->is_users) return leave_undecided(spot);
  Inputs inputs = 0;
  bool are_related = false;
  for (const auto& [branch, own] : assumed.branches) {
    are_related = are_related || (own & (inputs | guards_)) != 0;
    inputs |= own;
  }
  // Conditions on one input may exclude each other. Values that meet them all settle that.
  if (are_related && (inputs & kData) == 0 &&
      notebook_.arguments_in(inputs).size() <= kMostArgumentsTried) {
    return leave_undecided(spot, inputs);
  }
  if (inputs == kBlockIndex) want(kBlockIndex);
  for (const auto& [branch, own] : assumed.branches) {
    const Location place = notebook_.place_of(branch).value_or(Location());
    std::vector<Location>& conditions = fault.premises.conditions;
    if (std::ranges::count(conditions, place) == 0) conditions.push_back(place);
  }
  const auto twin = std::ranges::find_if(candidates_, [&](const Candidate& other) {
    return other.shown.spot == spot && other.parting == parting &&
           other.shown.fault.kind == fault.kind;
  });
  if (twin != candidates_.end() && twin->shown.fault.premises.count() <= fault.premises.count())
    return;
  fault.operation = source_name(notebook_.operation_at(spot));
  fault.place = notebook_.place_of(spot);
  fault.calls = notebook_.places_of(spot);
  if (fault.place) fault.calls.erase(fault.calls.begin());
  fault.condition = notebook_.place_of(parting);
  (twin == candidates_.end() ? candidates_.emplace_back() : *twin) = {
      {std::move(fault), spot}, parting, unless_paid};
}

std::int64_t Verdicts::Arrivals::of(int thread) const {
  std::int64_t times = 0;
  for (const auto& [warps, count] : by_threads) times += ThreadSet{warps}.has(thread) ? count : 0;
  return times;
}

void Verdicts::count_arrivals(Spot spot, const ThreadSet& threads, bool is_exact) {
  Arrivals& arrivals = arrivals_[spot];
  arrivals.is_exact = arrivals.is_exact && is_exact;
  if (arrivals.is_exact) ++arrivals.by_threads[threads.warps];
}

Outcome Verdicts::finish(bool is_finished) && {
  outcome_.is_finished = is_finished;
  for (Candidate& candidate : candidates_) {
    if (candidate.unless_paid != 0 && (!is_finished || paid_.contains(candidate.unless_paid)))
      continue;
    SyncFault& fault = candidate.shown.fault;
    const Arrivals& arrivals = arrivals_[candidate.shown.spot];
    if (fault.kind == SyncFault::Kind::barrier_skipped && is_finished && arrivals.is_exact &&
        arrivals.of(fault.thread) > arrivals.of(fault.other_thread)) {
      fault.times = arrivals.of(fault.thread);
      fault.other_times = arrivals.of(fault.other_thread);
    }
    outcome_.faults.push_back(std::move(candidate.shown));
  }
  return std::move(outcome_);
}

}  // namespace cuda_doctor::lockstep
