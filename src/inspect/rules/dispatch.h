#pragma once

#include <map>
#include <set>
#include <vector>

#include "inspect/rules/coverage.h"

namespace cuda_doctor::binaries {

// Tells a library that keeps kernels for other GPUs on purpose, and picks among them at run time,
// from one with an object that was built with too short a list.
class DispatchEvidence {
 public:
  // `fates` are those of the binary's kernels on the GPU `sm`.
  DispatchEvidence(const Inventory& inventory, const Binary& binary,
                   const std::vector<KernelFate>& fates, int sm);

  // For a kernel that does not run: a note if it looks deliberate, a warning if the file does not
  // tell, and otherwise an error.
  Severity severity(const KernelFate& kernel);

 private:
  enum class Query { absent, unknown, present };

  static Query capability_query(const Binary& binary);
  bool is_specialised(const Container& container) const;

  const Binary& binary_;
  int sm_;
  Query query_;
  bool has_sibling_file_ = false;
  std::set<std::set<int>> working_arch_lists_;
  std::map<const Container*, bool> specialised_;
};

}  // namespace cuda_doctor::binaries
