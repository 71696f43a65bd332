#pragma once

#include <map>
#include <set>
#include <vector>

#include "inspect/rules/coverage.h"

namespace cuda_doctor::binaries {

// Whether a file asks which GPU it runs on.
enum class Query { absent, unknown, present };
Query capability_query(const Binary& binary);

// Such as "sm90" or "hopper".
bool names_generation(const std::string& text);

// A package with ops_sm90.so beside ops_sm100.so loads one of them.
class SiblingFiles {
 public:
  SiblingFiles(const Inventory& inventory, int sm);

  // Whether a file with the same name, but for the generation in it, serves the GPU.
  bool stand_in_for(const Binary& binary) const;

 private:
  std::map<std::string, std::vector<const Binary*>> serving_;
};

// Tells a library that keeps kernels for other GPUs on purpose, and picks among them at run time,
// from one with an object that was built with too short a list.
class DispatchEvidence {
 public:
  // `fates` are those of the binary's kernels on the GPU `sm`.
  DispatchEvidence(const SiblingFiles& siblings, const Binary& binary,
                   const std::vector<KernelFate>& fates, int sm);

  // For a kernel that does not run: a note if it looks deliberate, a warning if the file does not
  // tell, and otherwise an error.
  Severity severity(const KernelFate& kernel);

 private:
  bool is_specialised(const Container& container) const;

  const Binary& binary_;
  int sm_;
  Query query_;
  bool has_sibling_file_ = false;
  std::set<std::set<int>> working_arch_lists_;
  std::map<const Container*, bool> specialised_;
};

}  // namespace cuda_doctor::binaries
