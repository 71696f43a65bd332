#include "cuda/instructions.h"

#include <re2/re2.h>

namespace cuda_doctor {

bool may_lack_instruction(Arch arch, std::string_view opcode) {
  // The first architecture that has each, after the PTX manual's notes on targets.
  static const std::pair<int, RE2> kSince[] = {
      {53, R"(^(add|sub|mul|fma|neg|abs|setp?)\..*\.f16|^(add|sub|mul|fma|neg|abs)\.f16)"},
      {60, R"(^(atom|red)\..*(f64|f16x2|\.sys|\.cta))"},
      {61, R"(^dp[24]a\.)"},
      {70,
       R"(^(w?mma|match|nanosleep|fence)\b|\.(acquire|release|relaxed|acq_rel)\b|^atom\..*\.[fb]16)"},
      {75, R"(^(ldmatrix|movmatrix|tanh)\b|\.m(16n8k8|8n8k16|8n8k32|8n8k128)\b|^ex2\..*f16)"},
      {80,
       R"(^(cp\.async|redux|mbarrier|createpolicy|applypriority|discard|mma\.sp)\b|L2::|\.(bf16|tf32|NaN|relu|m16n8k(4|16|32|64|128|256))|^w?mma\..*f64|^(min|max)\..*f16)"},
      {89, R"(\.e(4m3|5m2))"},
      {90,
       R"(^(cp\.(reduce\.)?async\.bulk|stmatrix|elect|griddepcontrol|mapa|getctarank|multimem|fence\.proxy\.\w*async|(st|red)\.async)\b|cluster|expect_tx|complete_tx|try_wait|^(add|sub|mul|ex2|tanh|atom|red|setp)\..*bf16|^(atom|red)\..*\.(v[248]|b128)|^mma\..*\.m16n8k.*f64)"}};
  static const RE2 kOfOneFamily(R"(^(setmaxnreg|tensormap)\b)");
  static const RE2 kSmallFloats(R"(\.(e2m1|e2m3|e3m2|ue8m0|block_scale|kind::))");
  if (opcode.starts_with("wgmma")) return arch != Arch{90, 'a'};
  if (opcode.starts_with("tcgen05")) return arch.suffix == 0 || arch.sm < 100 || arch.sm >= 120;
  if (RE2::PartialMatch(opcode, kOfOneFamily) && arch.suffix == 0) return true;
  if (RE2::PartialMatch(opcode, kSmallFloats) && (arch.suffix == 0 || arch.sm < 100)) return true;
  for (const auto& [since, pattern] : kSince) {
    if (arch.sm < since && RE2::PartialMatch(opcode, pattern)) return true;
  }
  return false;
}

}  // namespace cuda_doctor
