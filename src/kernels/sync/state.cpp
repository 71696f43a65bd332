#include "kernels/sync/state.h"

namespace cuda_doctor::lockstep {

void Ledger::lose_count(bool of_warps) {
  is_lost[of_warps ? 1 : 0] = true;
  std::erase_if(debts, [&](const Debt& debt) { return debt.channel.is_of_warp() == of_warps; });
}

void Ledger::merge(const Ledger& other) {
  alive = alive | other.alive;
  gone = gone | other.gone;
  for (Debt& debt : debts) {
    if (std::ranges::count(other.debts, debt.number, &Debt::number) == 0) debt.under = kNone;
  }
  for (const Debt& debt : other.debts) {
    const auto twin = std::ranges::find(debts, debt.number, &Debt::number);
    if (twin == debts.end()) {
      if (debts.size() < kMostDebts) debts.emplace_back(debt).under = kNone;
      continue;
    }
    twin->missing = twin->missing | debt.missing;
    twin->rejoined = twin->rejoined | debt.rejoined;
    if (debt.under == kNone) twin->under = kNone;
    if (debt.worked.any() && (!twin->worked.any() || debt.assumed_for_work.branches.size() <
                                                         twin->assumed_for_work.branches.size())) {
      twin->worked = debt.worked;
      twin->assumed_for_work = debt.assumed_for_work;
    }
  }
  for (const bool of_warps : {false, true}) {
    if (is_lost[of_warps ? 1 : 0] || other.is_lost[of_warps ? 1 : 0]) lose_count(of_warps);
  }
}

bool State::merge(const State& other, int thread_count, Doubt choice, const BadReads& bad_choice) {
  if (!other.is_running()) return false;
  if (!is_running()) {
    threads = other.threads;
    registers = other.registers;
    memory = other.memory;
    return true;
  }
  const ThreadSet all = threads | other.threads;
  choice = choice | Doubt{spread_of_part(threads, all)} | Doubt{spread_of_part(other.threads, all)};
  const Confluence ways{threads, other.threads, thread_count, choice, bad_choice};
  bool says_less = memory.merge(other.memory, ways);
  for (std::size_t slot = 0; slot < registers.size(); ++slot) {
    says_less = ways.merge(registers[slot], other.registers[slot]) || says_less;
  }
  threads = all;
  return says_less;
}

}  // namespace cuda_doctor::lockstep
