#include "compile/clang/optimised_launches.h"

#include "ir/inlining.h"
#include "ir/launch_reader.h"
#include "util/text.h"

namespace cuda_doctor {

Words unoptimised_ir_flags() {
  return {"-w",
          "-O2",
          "-g0",
          "-S",
          "-emit-llvm",
          "-Xclang",
          "-disable-llvm-passes",
          "-finline",
          "-finline-functions",
          "-fno-discard-value-names",
          "-fno-strict-aliasing",
          "-fno-sanitize=all"};
}

HostLaunches optimised_launches(const std::string& clang, std::string_view marked_ir,
                                const Workspace& workspace) {
  const fs::path input = workspace / "launches.ll";
  const fs::path output = workspace / "launches-optimised.ll";
  write_file(input, ir::ready_for_optimiser(ir::read_module(marked_ir)));
  const std::string_view target = ir::quoted_in(
      marked_ir.substr(std::min(marked_ir.find("\ntarget triple"), marked_ir.size())));
  Words arguments = {clang,
                     fmt::format("--target={}", target),
                     "-w",
                     "-O2",
                     "-fno-unroll-loops",
                     "-fno-vectorize",
                     "-fno-slp-vectorize",
                     "-S",
                     "-emit-llvm",
                     input,
                     "-o",
                     output};
  // Before version 15 pointers have types, unless this is given.
  if (contains(marked_ir, " i8* "))
    arguments.insert(arguments.end(), {"-mllvm", "-opaque-pointers"});
  workspace.run(arguments);
  const std::string optimised = read_file(output);
  return ir::read_launches(ir::read_module(optimised));
}

}  // namespace cuda_doctor
