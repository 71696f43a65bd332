#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "kernels/sync/program.h"
#include "kernels/sync/sync_facts.h"
#include "kernels/sync/value.h"

namespace cuda_doctor::lockstep {

// An operation together with the calls that lead to it, as a number.
using Spot = int;

// What is counted as decided or not: the innermost of a spot's operations that is the user's.
struct Site {
  const Operation* operation = nullptr;
  bool is_of_warp = false;

  auto operator<=>(const Site&) const = default;  // NOLINT(modernize-use-nullptr)
};

// What the runs of one kernel share.
class Notebook {
 public:
  Notebook(const Program& program, Routine& kernel) : program_(program), kernel_(kernel) {}

  Routine& kernel() const { return kernel_; }
  Arch target() const { return program_.module().target; }

  // `call` is kNone in the kernel itself.
  Spot spot_of(Spot call, const Routine& routine, const Operation& operation);
  const Operation& operation_at(Spot spot) const { return *spots_[spot].operation; }
  Site site_of(Spot spot) const;
  std::set<Site> all_sites() const;

  // Whether the two ways of a branch do the same work before their join, each on its own.
  bool is_tangled(Spot branch) const;

  // In the user's files, innermost first. None for kNone.
  std::vector<Location> places_of(Spot spot) const;
  std::optional<Location> place_of(Spot spot) const;

  // The bit for a part of a parameter; kData once there are no more.
  Inputs input_for(const ArgumentValue& part);
  // The parts that `inputs` stands for, without values.
  std::vector<ArgumentValue> arguments_in(Inputs inputs) const;

 private:
  struct Entry {
    Spot call;
    const Routine* routine;
    const Operation* operation;
  };

  const Program& program_;
  Routine& kernel_;
  std::vector<Entry> spots_;
  std::map<std::pair<Spot, const Operation*>, Spot> numbers_;
  std::vector<ArgumentValue> arguments_;
  mutable std::map<const Operation*, bool> tangled_;
};

}  // namespace cuda_doctor::lockstep
