#include "kernels/sync/meetings.h"

namespace cuda_doctor::lockstep {
namespace {

// From here on, lanes may meet at different instructions.
constexpr int kFirstWithFreeLanes = 70;

// The threads that must be with `threads` at a meeting on the channel.
ThreadSet companions(const ThreadSet& threads, Channel channel) {
  if (!threads.any()) return {};
  return channel.is_of_warp() ? threads.whole_warps(channel.number)
                              : ThreadSet::first(kMostThreads);
}

}  // namespace

Doubt Meetings::in_the_way(const Ledger& ledger, Channel channel) const {
  const Doubt doubt = splits_.wider_than(channel.tolerated());
  return ledger.gone.spread > channel.tolerated() ? doubt | ledger.gone : doubt;
}

void Meetings::drop_debts(Ledger& ledger, bool of_warps, Spot shown_parting) {
  for (const Debt& debt : ledger.debts) {
    if (debt.channel.is_of_warp() != of_warps || debt.parting == shown_parting) continue;
    verdicts_.leave_undecided(debt.spot);
    verdicts_.note_paid(debt.number);
  }
  ledger.lose_count(of_warps);
}

void Meetings::lose_count(Ledger& ledger, Spot spot, bool of_warps, Inputs wanted) {
  verdicts_.leave_undecided(spot, wanted);
  drop_debts(ledger, of_warps, kNone);
}

void Meetings::show_skipped(const Debt& debt, const ThreadSet& skippers, Assumptions assumed) {
  assumed.add(debt.assumed);
  assumed.add(splits_.assumptions());
  SyncFault fault{.other_thread = skippers.lowest()};
  ThreadSet skipper;
  skipper.add(fault.other_thread);
  fault.thread = (debt.arrived & companions(skipper, debt.channel)).lowest();
  if (debt.channel.is_of_warp()) {
    fault.kind = SyncFault::Kind::lanes_missing;
    fault.mask = debt.channel.number;
    fault.lanes = skippers.warps[fault.other_thread / kLanes];
  }
  verdicts_.show(std::move(fault), debt.spot, debt.parting, assumed);
}

Meetings::Payment Meetings::pay(const Ledger& ledger, const Debt& debt, Spot spot,
                                const ThreadSet& threads, const ThreadSet& payers) {
  const ThreadSet in_company = payers & companions(threads & debt.arrived, debt.channel);
  if (in_company.any() && debt.spot == spot) {
    verdicts_.leave_undecided(spot);  // they are a round behind, and may yet catch up
    return Payment::fine;
  }
  const Doubt doubt = in_the_way(ledger, debt.channel);
  if (doubt.spread != Spread::block) {
    verdicts_.leave_undecided(spot, doubt.inputs);
    return Payment::unclear;
  }
  if (in_company.any()) {
    show_skipped(debt, in_company, {});
    return Payment::faulty;
  }
  if (debt.under != splits_.innermost_unknown()) return Payment::unclear;
  const bool is_aligned =
      notebook_.operation_at(spot).is_aligned || notebook_.operation_at(debt.spot).is_aligned;
  const ThreadSet in_cut_warps = payers & debt.arrived.whole_warps();
  if (debt.spot != spot && is_aligned && in_cut_warps.any()) {
    verdicts_.show({.kind = SyncFault::Kind::barriers_differ,
                    .other_place = notebook_.place_of(spot),
                    .thread = (debt.arrived & in_cut_warps.whole_warps()).lowest(),
                    .other_thread = in_cut_warps.lowest()},
                   debt.spot, debt.parting, debt.assumed);
    return Payment::faulty;
  }
  // Whole warps at different __syncthreads() do meet on today's GPUs, though nothing promises it.
  if ((debt.spot != spot && (is_aligned || notebook_.target().sm < kFirstWithFreeLanes)) ||
      (payers & debt.rejoined).any()) {
    verdicts_.leave_undecided(spot);
    verdicts_.leave_undecided(debt.spot);
  }
  return Payment::fine;
}

void Meetings::owe(Ledger& ledger, Debt debt) {
  const bool of_warps = debt.channel.is_of_warp();
  const Doubt doubt = in_the_way(ledger, debt.channel);
  if (ledger.is_lost[of_warps ? 1 : 0] || doubt.spread != Spread::block) {
    return lose_count(ledger, debt.spot, of_warps, doubt.inputs);
  }
  if (ledger.debts.size() >= kMostDebts) {
    for (Debt& other : ledger.debts) other.under = kNone;
    return verdicts_.leave_undecided(debt.spot);
  }
  debt.number = ++debts_made_;
  debt.assumed.add(splits_.assumptions());
  if (debt.parting == kNone) debt.parting = splits_.parting_from(debt.missing);
  ledger.debts.push_back(std::move(debt));
}

// Threads that wait for the whole block come to no other meeting, so those never take place.
void Meetings::wait_for_block(Ledger& ledger, Spot spot, Channel channel,
                              const ThreadSet& threads) {
  for (const Debt& debt : ledger.debts) {
    if (!debt.channel.is_of_warp() || in_the_way(ledger, debt.channel).spread != Spread::block)
      continue;
    const ThreadSet skippers =
        threads & debt.missing & companions(threads & debt.arrived, debt.channel);
    if (!skippers.any()) continue;
    show_skipped(debt, skippers, {});
    drop_debts(ledger, true, debt.parting);
    break;
  }
  if (threads != ledger.alive) return;
  ledger.is_lost = {};
  if (counted_.contains(channel.number)) lose_counted(spot, 0);
  for (auto& [number, counted] : counted_) {
    const ThreadSet others = threads - counted.threads;
    if (counted.waiting_at == kNone || !others.any() || (counted.threads - threads).any() ||
        ledger.gone.spread != Spread::block) {
      continue;
    }
    verdicts_.show({.kind = SyncFault::Kind::barrier_short,
                    .other_place = notebook_.place_of(spot),
                    .thread = counted.threads.lowest(),
                    .other_thread = others.lowest(),
                    .arrived = counted.arrived,
                    .expected = counted.expected},
                   std::exchange(counted.waiting_at, kNone), counted.parting,
                   splits_.assumptions());
  }
}

bool Meetings::arrive(Ledger& ledger, Spot spot, Channel channel, const ThreadSet& threads) {
  const bool of_warps = channel.is_of_warp();
  if (!of_warps) verdicts_.count_arrivals(spot, threads, splits_.innermost_unknown() == 0);
  work(ledger, threads, true, &channel);
  Debt next{
      .channel = channel, .spot = spot, .arrived = threads, .under = splits_.innermost_unknown()};
  for (Debt& debt : ledger.debts) {
    const ThreadSet payers = next.arrived & debt.missing;
    if (debt.channel != channel || !payers.any()) continue;
    const Payment payment = pay(ledger, debt, spot, threads, payers);
    if (payment != Payment::fine) {
      if (payment == Payment::unclear) verdicts_.leave_undecided(spot);
      drop_debts(ledger, of_warps, payment == Payment::faulty ? debt.parting : kNone);
      if (!of_warps) wait_for_block(ledger, spot, channel, threads);
      return false;
    }
    verdicts_.note_paid(debt.number);
    debt.missing = debt.missing - payers;
    next.arrived = next.arrived - payers;
    if (!(threads & debt.arrived).any()) continue;
    // The lag passes on to the next round.
    next.parting = debt.parting;
    next.rejoined = next.rejoined | payers;
    next.worked = next.worked | (payers & debt.worked);
    next.assumed.add(debt.assumed);
    next.assumed_for_work.add(debt.assumed_for_work);
    if (debt.under != next.under) next.under = kNone;
  }
  std::erase_if(ledger.debts, [](const Debt& debt) { return !debt.missing.any(); });
  next.missing = (ledger.alive & companions(next.arrived, channel)) - next.arrived;
  const bool is_complete = next.arrived == threads && !next.missing.any();
  if (next.missing.any()) owe(ledger, std::move(next));
  if (!of_warps) wait_for_block(ledger, spot, channel, threads);
  if (of_warps && threads == ledger.alive && is_complete) ledger.is_lost[1] = false;
  return is_complete;
}

void Meetings::lose_counted(Spot spot, Inputs wanted) {
  verdicts_.leave_undecided(spot, wanted);
  finish();
  is_counted_lost_ = true;
}

void Meetings::arrive_counted(Ledger& ledger, Spot spot, std::uint32_t number,
                              std::int64_t expected, const ThreadSet& threads) {
  const Channel channel{.number = number};
  work(ledger, threads, true, &channel);
  if (std::ranges::count(ledger.debts, channel, &Debt::channel) != 0)
    lose_count(ledger, spot, false, 0);
  const std::int64_t arrived = std::int64_t{kLanes} * threads.warp_count();
  const bool waits = notebook_.operation_at(spot).code != Code::barrier_arrive;
  if (ledger.gone.spread != Spread::block) return lose_counted(spot, ledger.gone.inputs);
  if (waits && arrived == expected && !counted_.contains(number)) return;
  if (is_counted_lost_ || splits_.innermost_unknown() != 0) return lose_counted(spot, 0);
  Counted& counted = counted_[number];
  if (counted.arrived != 0 && counted.expected != expected) return lose_counted(spot, 0);
  counted.expected = expected;
  counted.arrived += arrived;
  if (std::ranges::count(counted.spots, spot) == 0) counted.spots.push_back(spot);
  counted.threads = counted.threads | threads;
  if (waits) {
    counted.waiting_at = spot;
    counted.parting = splits_.parting_from(ledger.alive - threads);
  }
  if (counted.arrived % expected == 0) counted_.erase(number);
}

void Meetings::rejoin(Ledger& ledger, const ThreadSet& threads) {
  for (Debt& debt : ledger.debts) {
    debt.rejoined = debt.rejoined | (threads & companions(threads & debt.arrived, debt.channel));
  }
}

void Meetings::work(Ledger& ledger, const ThreadSet& threads, bool is_sure, const Channel* except) {
  for (Debt& debt : ledger.debts) {
    const ThreadSet workers = threads & debt.rejoined & debt.missing;
    if (!workers.any() || (except != nullptr && *except == debt.channel)) continue;
    const Doubt doubt = in_the_way(ledger, debt.channel);
    if (!is_sure || doubt.spread != Spread::block) {
      if (!debt.worked.any()) verdicts_.leave_undecided(debt.spot, doubt.inputs);
      continue;
    }
    Assumptions assumed = splits_.assumptions();
    if (!debt.worked.any() || assumed.branches.size() < debt.assumed_for_work.branches.size()) {
      debt.worked = workers;
      debt.assumed_for_work = std::move(assumed);
    } else if (assumed.branches == debt.assumed_for_work.branches) {
      debt.worked = debt.worked | workers;
    }
  }
}

void Meetings::exit(Ledger& ledger, const ThreadSet& threads) {
  ledger.alive = ledger.alive - threads;
  for (Debt& debt : ledger.debts) {
    const ThreadSet never = threads & debt.missing;
    if ((never & debt.worked).any()) {
      show_skipped(debt, never & debt.worked, debt.assumed_for_work);
    } else if ((never & debt.rejoined).any() && !sees_all_work_) {
      verdicts_.ask_for_everything(debt.spot);
    } else if (never.any() && notebook_.is_tangled(debt.parting)) {
      verdicts_.leave_undecided(debt.spot);
    }
    debt.missing = debt.missing - threads;
  }
  std::erase_if(ledger.debts, [](const Debt& debt) { return !debt.missing.any(); });
}

void Meetings::finish() {
  for (const auto& [number, counted] : counted_) {
    for (const Spot spot : counted.spots) verdicts_.leave_undecided(spot);
  }
  counted_.clear();
}

}  // namespace cuda_doctor::lockstep
