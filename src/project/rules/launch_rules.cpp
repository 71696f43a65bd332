#include "project/rules/launch_rules.h"

#include <algorithm>

#include "kernels/launch/launch_findings.h"
#include "kernels/sync/sync_findings.h"
#include "toolchain/clang_steps.h"

namespace cuda_doctor {
namespace {

struct LaunchVerdict {
  Severity severity = Severity::error;
  std::string unless;
};

struct FaultGroup {
  LaunchVerdict verdict;
  std::vector<LaunchFault> faults;
  bool is_clangs = false;
};

bool calls_into(const ProjectUnit& caller, const ProjectUnit& callee) {
  return std::ranges::any_of(callee.scan.host.functions, [&](const ExportedFunction& function) {
    return std::ranges::binary_search(caller.scan.host.undefined_symbols, function.symbol);
  });
}

// Whether `other` may be handed the address of a static kernel of `home`. A host file that was not
// compiled shows no functions.
bool may_get_address(const ProjectUnit& home, const ProjectUnit& other) {
  return &home == &other || other.scan.host.functions.empty() || calls_into(home, other) ||
         calls_into(other, home);
}

// What the whole program does, as far as it was seen.
class LaunchJudge {
 public:
  LaunchJudge(const Project& project, Extent extent) : extent_(extent) {
    for (const ProjectUnit& unit : project) {
      const LaunchFacts& facts = unit.scan.kernel_facts.launches;
      for (const auto habit :
           {&HostHabits::registers_memory, &HostHabits::replaces_new, &HostHabits::asks_device}) {
        habits_.*habit = habits_.*habit || facts.habits.*habit || extent == Extent::one_shard;
      }
      if (facts.habits.opts_in) opting_in_.push_back(&unit);
      opt_ins_.insert(opt_ins_.end(), facts.opt_ins.begin(), facts.opt_ins.end());
      if (!unit.compiled() && extent == Extent::whole) extent_ = Extent::some_files;
    }
  }

  // Nothing if the program may well be right.
  std::optional<LaunchVerdict> verdict_on(const LaunchFault& fault, const ProjectUnit& unit) const {
    const bool stands_alone = unit.scan.kernel_facts.launches.stands_alone;
    if (fault.kind == LaunchFault::Kind::host_pointer)
      return on_pointer(fault.pointer, stands_alone);
    if (fault.kind == LaunchFault::Kind::shared_without_opt_in)
      return on_opt_in(fault, unit, stands_alone);
    if (!fault.fits_other_gpu) return LaunchVerdict{};
    if (!habits_.asks_device) return LaunchVerdict{Severity::warning, "it runs only on other GPUs"};
    if (extent_ == Extent::one_shard) return std::nullopt;
    return LaunchVerdict{Severity::note,
                         "the program's questions about the GPU keep it from there"};
  }

 private:
  std::optional<LaunchVerdict> on_pointer(const HostPointer& pointer, bool stands_alone) const {
    if (pointer.memory == HostMemory::device_variable) return LaunchVerdict{};
    const bool is_new =
        pointer.memory == HostMemory::from_new || pointer.memory == HostMemory::vector;
    if ((is_new && habits_.replaces_new) || (pointer.escapes && habits_.registers_memory)) {
      return std::nullopt;
    }
    if (!pointer.escapes || stands_alone || extent_ == Extent::whole) return LaunchVerdict{};
    return LaunchVerdict{Severity::warning, "a file that was not checked registers that memory"};
  }

  std::optional<LaunchVerdict> on_opt_in(const LaunchFault& fault, const ProjectUnit& unit,
                                         bool stands_alone) const {
    const std::int64_t dynamic = fault.amount - fault.static_bytes;
    const auto covers_it = [&](const SharedOptIn& opt_in) {
      return opt_in.kernel == fault.symbol && opt_in.bytes.value_or(dynamic) >= dynamic;
    };
    if (!fault.is_public && !fault.is_addressed) return LaunchVerdict{};
    const auto may_cover_it = [&](const ProjectUnit* other) {
      return fault.is_public || may_get_address(unit, *other);
    };
    if (extent_ == Extent::one_shard || std::ranges::any_of(opting_in_, may_cover_it) ||
        std::ranges::any_of(opt_ins_, covers_it)) {
      return std::nullopt;
    }
    if (stands_alone || (extent_ == Extent::whole && !fault.is_addressed)) return LaunchVerdict{};
    return LaunchVerdict{Severity::warning, "code that was not checked does"};
  }

  Extent extent_;
  HostHabits habits_;
  std::vector<SharedOptIn> opt_ins_;
  std::vector<const ProjectUnit*> opting_in_;  // for a kernel that cannot be told
};

std::string_view without_template_arguments(std::string_view name) {
  return name.substr(0, name.find('<'));
}

// At one launch, or alike at several launches of one kernel.
bool is_one_fault(const LaunchFault& one, const LaunchFault& other) {
  const auto numbers = [](const LaunchFault& fault) {
    return std::tie(fault.in_kernel.place, fault.part, fault.amount, fault.limit,
                    fault.pointer.parameter, fault.pointer.memory, fault.pointer.name);
  };
  return one.kind == other.kind &&
         without_template_arguments(subject_of(one)) ==
             without_template_arguments(subject_of(other)) &&
         (one.launch.place.file.empty()
              ? one.in_kernel.place == other.in_kernel.place
              : one.launch.place == other.launch.place || numbers(one) == numbers(other));
}

void judge_faults(const Project& project, Extent extent, Findings& findings) {
  const LaunchJudge judge(project, extent);
  std::vector<FaultGroup> groups;
  for (const ProjectUnit& unit : project) {
    const LaunchFacts& facts = unit.scan.kernel_facts.launches;
    for (const LaunchFault& fault : facts.faults) {
      const std::optional<LaunchVerdict> verdict = judge.verdict_on(fault, unit);
      if (!verdict) continue;
      const auto is_like = [&](const LaunchFault& other) { return is_one_fault(fault, other); };
      const auto group = std::ranges::find_if(groups, [&](const FaultGroup& known) {
        return std::ranges::any_of(known.faults, is_like);
      });
      if (group == groups.end()) {
        groups.push_back({*verdict, {fault}, !unit.through_nvcc});
        continue;
      }
      group->faults.push_back(fault);
      if (verdict->severity <= group->verdict.severity) continue;
      group->verdict = *verdict;
      std::swap(group->faults.front(), group->faults.back());
    }
  }
  for (const FaultGroup& group : groups) {
    // An opt-in is the first thing that such a launch lacks.
    const LaunchFault& first = group.faults[0];
    const auto hides_it = [&](const FaultGroup& other) {
      return other.faults[0].kind == LaunchFault::Kind::shared_without_opt_in &&
             other.faults[0].launch.place == first.launch.place;
    };
    if (first.kind == LaunchFault::Kind::shared_over_gpu && std::ranges::any_of(groups, hides_it))
      continue;
    Finding finding = launch_finding(group.faults, group.verdict.severity, group.verdict.unless);
    for (Fix& fix : finding.fixes) {
      if (group.is_clangs) fix.code = clang_flag_for(fix.code);
    }
    findings.add(std::move(finding));
  }
}

// Of the faults at one line, the one that needs the fewest premises stands for all.
void judge_barriers(const Project& project, Findings& findings) {
  std::map<std::tuple<bool, std::optional<Location>, std::string_view>, const BarrierFault*> surest;
  const auto rank = [](const SyncFault& fault) {
    return std::pair(severity_of(fault), -static_cast<int>(fault.premises.count()));
  };
  for (const ProjectUnit& unit : project) {
    for (const BarrierFault& found : unit.scan.kernel_facts.launches.barrier_faults) {
      const BarrierFault*& kept = surest[{found.fault.is_of_warp(), found.fault.place,
                                          without_template_arguments(found.kernel)}];
      if (kept == nullptr || rank(found.fault) > rank(kept->fault)) kept = &found;
    }
  }
  for (const auto& [place, found] : surest) findings.add(barrier_finding(*found));
}

}  // namespace

void judge_launches(const Project& project, Extent extent, Findings& findings) {
  judge_faults(project, extent, findings);
  judge_barriers(project, findings);
}

Summary launch_summary(const Project& project) {
  std::map<std::string, const LaunchFacts*> files;
  for (const ProjectUnit& unit : project) {
    if (unit.compiled()) files.try_emplace(unit.command.file, &unit.scan.kernel_facts.launches);
  }
  const auto total = [&](SyncTally LaunchFacts::*tally, int SyncTally::*count) {
    std::uint64_t sum = 0;
    for (const auto& [file, facts] : files) sum += facts->*tally.*count;
    return sum;
  };
  return {.launches_decided = total(&LaunchFacts::launches, &SyncTally::decided),
          .launches_undecided = total(&LaunchFacts::launches, &SyncTally::undecided),
          .barriers_decided = total(&LaunchFacts::barriers, &SyncTally::decided),
          .barriers_undecided = total(&LaunchFacts::barriers, &SyncTally::undecided)};
}

}  // namespace cuda_doctor
