#include "ptx/ptx_kernels.h"

#include "ptx/module.h"
#include "util/error.h"

namespace cuda_doctor::binaries {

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
    if (function.is_kernel) content.kernels.emplace_back(function.name);
  }
  return content;
}

}  // namespace cuda_doctor::binaries
