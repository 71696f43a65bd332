#include "compile/nvcc/built_ptx.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "ptx/module.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

bool has_threads_meet(const ptx::Function& function) {
  static const RE2 kMeets(R"(\b(bar|barrier|shfl|vote|match|redux|activemask|elect)\.)",
                          RE2::Latin1);
  return RE2::PartialMatch(function.body, kMeets);
}

bool needs_its_lines(const ptx::Function& kernel, bool some_callee_meets) {
  static const RE2 kWrites(R"(\b(st\.(global|v\d|[usbf]\d)|atom\.|red\.))", RE2::Latin1);
  static const RE2 kCalls(R"(\bcall\b)", RE2::Latin1);
  const bool only_traps = kernel.body.find("trap;") < kernel.body.find("bra");
  return has_threads_meet(kernel) || only_traps || !RE2::PartialMatch(kernel.body, kWrites) ||
         (some_callee_meets && RE2::PartialMatch(kernel.body, kCalls));
}

}  // namespace

std::optional<std::string> with_kernel_places(const std::string& ptx,
                                              const std::map<std::string, Location>& own_kernels) {
  const ptx::Module module = ptx::read_module(ptx, ptx::Parameters::skipped);
  const bool some_callee_meets =
      std::ranges::any_of(module.functions, [](const ptx::Function& function) {
        return !function.is_kernel && has_threads_meet(function);
      });
  std::map<std::size_t, Location> places;
  for (const auto& [symbol, place] : own_kernels) {
    const ptx::Function* kernel = module.function_named(symbol);
    if (kernel == nullptr || needs_its_lines(*kernel, some_callee_meets) ||
        place.file.find_first_of("\"\\\n") != std::string::npos)
      return std::nullopt;
    places[kernel->body.data() - ptx.data() + 1] = place;  // after the brace
  }
  // After -lineinfo it has them.
  if (!module.files.empty()) return ptx;
  std::string placed;
  std::string files;
  std::size_t copied = 0;
  int number = 0;
  for (const auto& [offset, place] : places) {
    placed.append(ptx, copied, offset - copied) +=
        fmt::format("\n.loc {} {} 0\n", ++number, place.line);
    files += fmt::format("\n.file {} \"{}\"\n", number, place.file);
    copied = offset;
  }
  return placed.append(ptx, copied) + files;
}

}  // namespace cuda_doctor
