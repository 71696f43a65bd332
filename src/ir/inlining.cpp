#include "ir/inlining.h"

#include "ir/edits.h"
#include "util/text.h"

namespace cuda_doctor::ir {
namespace {

// In instructions, with all that is inlined into them.
constexpr std::size_t kLargestInlined = 5000;
constexpr std::size_t kLargestCaller = 50000;
constexpr int kDeepestInlining = 200;

class InliningPlan {
 public:
  explicit InliningPlan(const Module& module) : module_(module) {}

  std::string run() {
    for (const auto& [name, global] : module_.globals) visit(name, 0);
    // With another version of debug information, LLVM drops it.
    return replace_all(edits_.applied_to(module_.text), "\"Debug Info Version\", i32 3",
                       "\"Debug Info Version\", i32 0");
  }

 private:
  struct Weight {
    bool launches = false;
    bool is_stub = false;
    std::size_t size = 0;
  };

  // A call that leads back to its caller sees a function that launches nothing.
  Weight visit(std::string_view name, int depth) {
    const auto function = module_.globals.find(name);
    if (function == module_.globals.end() || depth > kDeepestInlining) return {};
    const auto [known, is_new] = weights_.try_emplace(name);
    if (!is_new) return known->second;
    Weight weight;
    for (const Block& block : read_blocks(function->second.body)) {
      weight.size += block.instructions.size();
      for (const Instruction& call : block.instructions) weigh(call, depth, weight);
    }
    return known->second = weight;
  }

  void weigh(const Instruction& call, int depth, Weight& caller) {
    const std::string_view callee = call.function();
    if (call.callee == "asm" && quoted_in(call.text).starts_with('@')) {
      edits_.insert_after(call.call, " inaccessiblememonly nounwind willreturn convergent nomerge");
      caller.launches = true;
      caller.is_stub = caller.is_stub || quoted_in(call.text).starts_with("@kernel");
    } else if (callee == "__cuda_doctor_status" || callee == "__cuda_doctor_memory") {
      edits_.insert_after(call.call, " inaccessiblememonly nounwind willreturn");
    } else if (const Weight weight = visit(callee, depth + 1); weight.launches) {
      caller.launches = true;
      if (!weight.is_stub && (weight.size > kLargestInlined || caller.size > kLargestCaller))
        return;
      edits_.insert_after(call.call, " alwaysinline");
      caller.size += weight.size;
    }
  }

  const Module& module_;
  std::map<std::string_view, Weight> weights_;
  Edits edits_;
};

}  // namespace

std::string ready_for_optimiser(const Module& module) {
  return InliningPlan(module).run();
}

}  // namespace cuda_doctor::ir
