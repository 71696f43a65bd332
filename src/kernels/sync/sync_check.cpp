#include "kernels/sync/sync_check.h"

#include <algorithm>
#include <deque>

#include "kernels/sync/trial.h"

namespace cuda_doctor {
namespace lockstep {
namespace {

// A step is about one instruction on a value that all threads share.
constexpr std::int64_t kStepsForRun = 2'000'000;
constexpr std::int64_t kStepsForKernel = 6'000'000;

constexpr std::int64_t kMostBlocksRun = 16;
constexpr std::size_t kMostInputSets = 6;

// 0 for a size that no launch can have.
std::int64_t volume_of(const ptx::Dim3& size, std::int64_t limit) {
  if (std::min({size.x, size.y, size.z}) < 1 || std::max({size.x, size.y, size.z}) > limit)
    return 0;
  const std::int64_t volume = size.x * size.y * size.z;
  return volume <= limit ? volume : 0;
}

// The barriers that one condition splits are one mistake.
bool is_same_mistake(const SyncFault& a, const SyncFault& b) {
  return a.is_of_warp() == b.is_of_warp() &&
         (a.place == b.place || (a.condition && a.condition == b.condition));
}

// `if (i >= n) return;` before a warp's reduction is right for every n that fills whole warps, and
// hosts pad their data to that. A made-up n that cuts a warp shows nothing about such code.
bool needs_real_arguments(const SyncFault& fault) {
  return fault.kind == SyncFault::Kind::lane_read && !fault.is_past_block() &&
         !fault.is_outside_mask();
}

struct Result {
  std::vector<SyncFault> faults;
  std::set<Site> faulty;
  std::set<Site> undecided;

  void add(SyncFault fault) {
    const auto twin =
        std::ranges::find_if(faults, [&](auto& other) { return is_same_mistake(fault, other); });
    if (twin == faults.end()) {
      faults.push_back(std::move(fault));
    } else if (fault.premises.count() < twin->premises.count()) {
      *twin = std::move(fault);
    }
  }
};

// Chooses the runs for one kernel. The first leaves unknown all that the launch does, and decides
// what it can. Where it cannot, later ones try values, and so can show a fault but never clear one.
class Inquiry {
 public:
  Inquiry(const Program& program, Routine& kernel)
      : notebook_(program, kernel), sites_(notebook_.all_sites()) {}

  SyncFacts facts(const SyncLaunch& launch) {
    Result result = launch.block ? with_block(launch) : without_block(launch);
    SyncFacts facts{std::move(result.faults)};
    for (const Site& site : sites_) {
      SyncTally& tally = site.is_of_warp ? facts.warp_operations : facts.barriers;
      ++(result.undecided.contains(site) && !result.faulty.contains(site) ? tally.undecided
                                                                          : tally.decided);
    }
    return facts;
  }

 private:
  Outcome run_once(Trial trial) {
    trial.steps = std::min(kStepsForRun, steps_left_);
    Outcome outcome = run_trial(notebook_, trial);
    steps_left_ -= outcome.steps;
    if (!outcome.is_finished) outcome.undecided = sites_;
    return outcome;
  }

  Outcome run(Trial trial, const SyncPremises& premises, Result& result) {
    Outcome outcome = run_once(trial);
    if (outcome.needs_everything && !outcome.has_trapped) {
      trial.runs_everything = true;
      Outcome full = run_once(trial);
      if (full.is_finished) outcome.undecided = std::move(full.undecided);
      outcome.faults.insert(outcome.faults.end(), full.faults.begin(), full.faults.end());
      outcome.wanted.insert(outcome.wanted.end(), full.wanted.begin(), full.wanted.end());
    }
    // An assertion has refused the values that were tried.
    if (outcome.has_trapped && premises.count() > 0) return outcome;
    for (Shown& shown : outcome.faults) {
      SyncFault& fault = shown.fault;
      const std::vector<Location> conditions = fault.premises.conditions;
      fault.premises = premises;
      fault.premises.conditions = conditions;
      fault.block = trial.launch.block.value_or(ptx::Dim3());
      fault.block_index = trial.block_index;
      if (!premises.arguments.empty() && needs_real_arguments(fault)) continue;
      result.faulty.insert(notebook_.site_of(shown.spot));
      result.add(std::move(fault));
    }
    return outcome;
  }

  // Returns what further inputs those runs want.
  std::vector<Inputs> try_blocks(const SyncLaunch& launch, Result& result) {
    const ptx::Dim3 grid = launch.grid.value_or(ptx::Dim3());
    const std::int64_t count = launch.grid ? volume_of(grid, kMostBlocksRun) : 0;
    std::vector<ptx::Dim3> indexes{{0, 0, 0}};
    for (std::int64_t at = 1; at < count; ++at) {
      indexes.push_back({at % grid.x, at / grid.x % grid.y, at / grid.x / grid.y});
    }
    if (launch.grid && count == 0) indexes.push_back({grid.x - 1, grid.y - 1, grid.z - 1});
    std::set<Site> undecided;
    std::vector<Inputs> wanted;
    for (const ptx::Dim3& index : indexes) {
      Outcome outcome = run({launch, index}, {}, result);
      undecided.merge(outcome.undecided);
      wanted.insert(wanted.end(), outcome.wanted.begin(), outcome.wanted.end());
    }
    if (count != 0)
      std::erase_if(result.undecided, [&](auto& site) { return !undecided.contains(site); });
    // Without a grid: the block in which a count of elements runs out.
    for (const ArgumentValue& argument : launch.arguments) {
      const std::int64_t last = argument.value / launch.block->x;
      if (launch.grid || last <= 0 || last > INT32_MAX || argument.value % launch.block->x == 0)
        continue;
      run({launch, ptx::Dim3{last, 0, 0}}, {.block_index = true}, result);
    }
    return wanted;
  }

  std::vector<Inputs> try_values(const SyncLaunch& launch, Inputs inputs, Result& result) {
    SyncPremises premises{.arguments = notebook_.arguments_in(inputs)};
    if ((inputs & kGridSize) != 0) premises.grid = ptx::Dim3();
    if (premises.arguments.size() > kMostArgumentsTried) return {};
    // Within the first round of a block, within its second, and below any other bound.
    const std::int64_t half = launch.block->x / 2 + 1;
    std::vector<Inputs> wanted;
    for (const std::int64_t value :
         {half, half + volume_of(*launch.block, kMostThreads), std::int64_t{1}}) {
      Trial trial{launch, ptx::Dim3{0, 0, 0}};
      if (premises.grid) trial.launch.grid = premises.grid;
      for (ArgumentValue& argument : premises.arguments) {
        argument.value = argument.size == 1 ? 1 : value;
        trial.launch.arguments.push_back(argument);
      }
      const Outcome outcome = run(trial, premises, result);
      for (const Inputs more : outcome.wanted) wanted.push_back(inputs | more);
      if (premises.arguments.empty()) break;
    }
    return wanted;
  }

  Result with_block(const SyncLaunch& launch) {
    Result result;
    Outcome first = run({launch}, {}, result);
    // A long loop with known bounds may still be decided for any bounds.
    if (!first.is_finished && !launch.arguments.empty())
      first.undecided = run_once({{launch.block}}).undecided;
    result.undecided = std::move(first.undecided);
    std::deque<Inputs> pending(first.wanted.begin(), first.wanted.end());
    std::set<Inputs> tried;
    for (; !pending.empty() && tried.size() < kMostInputSets && steps_left_ > 0;
         pending.pop_front()) {
      const Inputs inputs = pending.front() | kBlockIndex;
      if (!tried.insert(inputs).second) continue;
      const std::vector<Inputs> more =
          inputs == kBlockIndex ? try_blocks(launch, result) : try_values(launch, inputs, result);
      pending.insert(pending.end(), more.begin(), more.end());
    }
    return result;
  }

  // No size is assumed: a fault counts only if every size that is tried shows it.
  Result without_block(SyncLaunch launch) {
    const Outcome first = run_once({launch});
    Result result{.undecided = first.undecided};
    if (first.wanted.empty()) return result;
    const Routine& kernel = notebook_.kernel();
    const auto& bound = kernel.function->max_threads;
    const std::int64_t most = bound ? volume_of(*bound, kMostThreads) : kMostThreads;
    bool is_first = true;
    for (const std::int64_t size : {64, 128, 256, 1024}) {
      if (size > most) break;
      launch.block = (kernel.effects & kReadsThreadY) != 0 ? ptx::Dim3{kLanes, size / kLanes}
                                                           : ptx::Dim3{size};
      const std::vector<SyncFault> faults = with_block(launch).faults;
      if (std::exchange(is_first, false)) result.faults = faults;
      std::erase_if(result.faults, [&](const SyncFault& fault) {
        return std::ranges::none_of(faults,
                                    [&](auto& other) { return is_same_mistake(fault, other); });
      });
      if (result.faults.empty()) break;
    }
    for (SyncFault& fault : result.faults) fault.premises.block_size = true;
    return result;
  }

  Notebook notebook_;
  std::set<Site> sites_;
  std::int64_t steps_left_ = kStepsForKernel;
};

}  // namespace
}  // namespace lockstep

SyncChecker::SyncChecker(const ptx::Module& module,
                         const std::function<bool(std::string_view)>& is_toolkit_file)
    : program_(std::make_unique<lockstep::Program>(module, is_toolkit_file)) {}

SyncChecker::~SyncChecker() = default;

SyncFacts SyncChecker::check(const ptx::Function& kernel, const SyncLaunch& launch) {
  lockstep::Routine& routine = program_->routine_of(kernel);
  if (!routine.is_understood) return {.barriers = {.undecided = 1}};
  if ((routine.effects & lockstep::kMeets) == 0) return {};
  SyncLaunch usable = launch;
  if (!usable.block) usable.block = kernel.required_threads;
  // A launch that the runtime refuses is another rule's.
  if (usable.block && lockstep::volume_of(*usable.block, lockstep::kMostThreads) == 0)
    usable.block.reset();
  if (usable.grid && std::min({usable.grid->x, usable.grid->y, usable.grid->z}) < 1)
    usable.grid.reset();
  return lockstep::Inquiry(*program_, routine).facts(usable);
}

}  // namespace cuda_doctor
