#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "kernels/sync/sync_facts.h"

namespace cuda_doctor {
namespace lockstep {
class Program;
}

// Decides `divergent-barrier` and `divergent-warp-sync` for the kernels of one module.
//
// The PTX must be unoptimised and should have line information (cicc -O0 -generate-line-info):
// only there do blocks keep the order of the source, which tells a `return` from a loop's end.
// Functions are read once and kept, so use one checker for a module, on one thread.
class SyncChecker {
 public:
  // `is_toolkit_file` gets names as in the PTX's .file lines. The module must outlive the checker.
  SyncChecker(const ptx::Module& module,
              const std::function<bool(std::string_view)>& is_toolkit_file);
  ~SyncChecker();

  // Takes a bounded number of steps. `kernel` is one of the module's functions.
  SyncFacts check(const ptx::Function& kernel, const SyncLaunch& launch);

 private:
  std::unique_ptr<lockstep::Program> program_;
};

}  // namespace cuda_doctor
