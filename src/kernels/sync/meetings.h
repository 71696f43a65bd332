#pragma once

#include <map>

#include "kernels/sync/verdicts.h"

namespace cuda_doctor::lockstep {

// Keeps a ledger's debts as threads arrive at barriers and warp operations, work and exit.
class Meetings {
 public:
  Meetings(const Notebook& notebook, const Splits& splits, Verdicts& verdicts, bool sees_all_work)
      : notebook_(notebook), splits_(splits), verdicts_(verdicts), sees_all_work_(sees_all_work) {}

  // Returns whether exactly these threads meet, here. The open splits must not vary more than the
  // channel tolerates.
  bool arrive(Ledger& ledger, Spot spot, Channel channel, const ThreadSet& threads);

  // Nobody can tell who comes to this spot.
  void lose_count(Ledger& ledger, Spot spot, bool of_warps, Inputs wanted);

  // A barrier for `expected` threads. `threads` are whole warps.
  void arrive_counted(Ledger& ledger, Spot spot, std::uint32_t number, std::int64_t expected,
                      const ThreadSet& threads);
  // Such barriers cannot be added up any more.
  void lose_counted(Spot spot, Inputs wanted);

  static void rejoin(Ledger& ledger, const ThreadSet& threads);
  // `except` is the channel of a meeting that counts as work for the others.
  void work(Ledger& ledger, const ThreadSet& threads, bool is_sure,
            const Channel* except = nullptr);
  void exit(Ledger& ledger, const ThreadSet& threads);
  void finish();

 private:
  enum class Payment : std::uint8_t { fine, faulty, unclear };
  struct Counted {
    std::int64_t arrived = 0;
    std::int64_t expected = 0;
    Spot waiting_at = kNone;
    Spot parting = kNone;
    ThreadSet threads;
    std::vector<Spot> spots;
  };

  Doubt in_the_way(const Ledger& ledger, Channel channel) const;
  Payment pay(const Ledger& ledger, const Debt& debt, Spot spot, const ThreadSet& threads,
              const ThreadSet& payers);
  void owe(Ledger& ledger, Debt debt);
  void show_skipped(const Debt& debt, const ThreadSet& skippers, Assumptions assumed);
  void wait_for_block(Ledger& ledger, Spot spot, Channel channel, const ThreadSet& threads);
  void drop_debts(Ledger& ledger, bool of_warps, Spot shown_parting);

  const Notebook& notebook_;
  const Splits& splits_;
  Verdicts& verdicts_;
  bool sees_all_work_;
  int debts_made_ = 0;
  std::map<std::uint32_t, Counted> counted_;  // those that are not full yet
  bool is_counted_lost_ = false;
};

}  // namespace cuda_doctor::lockstep
