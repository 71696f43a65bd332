#include "compile/kernel_scan.h"

#include <deque>

#include "compile/code_scan.h"
#include "compile/launch_scan.h"
#include "ptx/module.h"

namespace cuda_doctor {

void scan_kernels(CudaCompiler& compiler, SourcesRead& read, UnitScan& scan) {
  std::deque<std::string> texts;
  std::vector<ptx::Module> modules;
  for (std::size_t arch = 0; arch < scan.archs.size(); ++arch) {
    modules.push_back(ptx::read_module(texts.emplace_back(compiler.device_ptx(arch))));
    if (!modules.back().is_whole)
      scan.gaps.push_back({"the kernels for " + scan.archs[arch], "their PTX was not understood"});
  }
  scan.kernel_facts.code = scan_device_code(compiler, modules, read, scan);
  scan_launches(compiler, modules, read, scan);
}

}  // namespace cuda_doctor
