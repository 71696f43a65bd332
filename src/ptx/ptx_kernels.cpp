#include "ptx/ptx_kernels.h"

#include <re2/re2.h>

#include "ptx/module.h"
#include "util/error.h"

namespace cuda_doctor::binaries {
namespace {

bool is_idle_body(std::string_view body) {
  constexpr std::size_t kLongest = 4096;
  static const RE2 kIdle(
      R"((?:[\s{}]|//.*|\.loc.*|\.(?:reg|local)[^;]*;|[$\w]+:|ld\.param[^;]*;|(?:ret|exit|trap);)*)",
      RE2::Latin1);
  return body.size() <= kLongest && RE2::FullMatch(body, kIdle);
}

}  // namespace

ImageContent read_ptx(std::string_view text) {
  const ptx::Module module = ptx::read_module(text, ptx::Parameters::skipped);
  if (!module.version || module.target.sm == 0) {
    throw Error("corrupt: its PTX has no .version and .target");
  }
  ImageContent content{.toolkit = cuda_for_ptx(*module.version),
                       .arch = module.target,
                       .ptx_version = *module.version};
  for (const ptx::Function& function : module.functions) {
    if (function.linkage == ptx::Linkage::external) continue;
    content.has_code = true;
    if (!function.is_kernel) continue;
    content.kernels.emplace_back(function.name);
    if (is_idle_body(function.body)) content.idle_kernels.emplace_back(function.name);
  }
  return content;
}

}  // namespace cuda_doctor::binaries
