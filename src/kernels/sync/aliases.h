#pragma once

#include <vector>

#include "kernels/sync/routine.h"

namespace cuda_doctor::lockstep {

// Which addresses in a routine may lead to the same local memory. An object, all pointers to it and
// all pointers kept in it are one group, whatever the order of the code.
class Aliases {
 public:
  explicit Aliases(const Routine& routine);

  // Of a register or an address in the frame; kNone for other inputs.
  int group_of(const Input& input);
  // What a function's arguments lead to.
  int callers_group() { return find(callers_); }
  // If not, all that the group leads to is global, shared or constant.
  bool may_be_local(int group) const { return may_be_local_[group]; }
  std::size_t group_count() const { return parents_.size(); }

 private:
  int find(int node);
  void unite(int a, int b);
  void add(const Operation& operation);

  const Routine& routine_;
  int first_variable_;
  int first_object_;
  int callers_;
  std::vector<int> parents_;
  std::vector<bool> may_be_local_;
};

}  // namespace cuda_doctor::lockstep
