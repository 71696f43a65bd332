#include "compile/scan.h"

#include <algorithm>
#include <mutex>

#include "compile/clang/clang_compiler.h"
#include "compile/definition_scan.h"
#include "compile/kernel_scan.h"
#include "compile/layout_scan.h"
#include "definitions/host_bodies.h"
#include "toolchain/scan_flags.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// Probes that differ only in macros which nothing reads come to the same compile.
class SharedScans {
 public:
  std::optional<UnitScan> find(const std::string& digest) {
    const std::lock_guard lock(mutex_);
    const auto found = scans_.find(digest);
    return found == scans_.end() ? std::nullopt : std::optional(found->second);
  }

  void add(const std::string& digest, const UnitScan& scan) {
    const std::lock_guard lock(mutex_);
    scans_[digest] = scan;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, UnitScan> scans_;
};

Thoroughness thoroughness_for(ScanDepth depth, bool is_plain, const SourcesRead& read) {
  if (depth == ScanDepth::all_measured) return Thoroughness::every_type_in_full;
  return is_plain || read.misleads_lowering ? Thoroughness::every_type
                                            : Thoroughness::doubtful_types;
}

UnitScan compile_preprocessed(CudaCompiler& compiler, ScanDepth depth, const Families& families,
                              WindowsScan& windows, SourcesRead& read) {
  return with_outcome(read.inputs, [&](UnitScan& scan) {
    scan.archs = compiler.run_front_ends(depth != ScanDepth::device_compiles,
                                         families.kernels || families.definitions);
    if (depth == ScanDepth::compiles) compiler.compile_host("");
    if (depth == ScanDepth::host_bodies)
      scan.definitions.compiled = compiled_bodies(compiler.dump_host_bodies(), read.is_clang);
    if (depth < ScanDepth::layouts) return;
    const Thoroughness thoroughness = thoroughness_for(depth, compiler.makes_whole_calls(), read);
    const std::vector<FunctionType> used =
        scan_layouts(compiler, families.layouts ? std::optional(thoroughness) : std::nullopt,
                     families.windows.bits > 0 ? &windows : nullptr, read, scan);
    if (families.kernels) scan_kernels(compiler, read, scan);
    if (families.definitions) scan_definitions(compiler, used, read, scan);
  });
}

UnitScan compile_or_share(CudaCompiler& compiler, ScanDepth depth, const Families& families,
                          WindowsScan& windows, SourcesRead& read) {
  static SharedScans shared;
  std::string digest = compiler.preprocess_all(depth != ScanDepth::device_compiles);
  if (digest.empty() || depth == ScanDepth::layouts)
    return compile_preprocessed(compiler, depth, families, windows, read);
  digest += std::to_string(static_cast<int>(depth));
  if (std::optional<UnitScan> known = shared.find(digest)) return *std::move(known);
  UnitScan scan = compile_preprocessed(compiler, depth, families, windows, read);
  if (read.inputs.repeatable) shared.add(digest, scan);
  return scan;
}

}  // namespace

UnitScan scan_unit(const CompileCommand& command, ScanDepth depth, const CheckContext& context,
                   Inputs& inputs, Dialect dialect, const FrontEndOutput* built) {
  Inputs own;
  // A launcher may read anything.
  own.repeatable = command.launcher.empty();
  UnitScan compiled;
  const UnitScan prepared = with_outcome(own, [&](UnitScan& /*scan*/) {
    const Invocation invocation = for_scan(Invocation::of(command, dialect));
    Workspace workspace(command, context);
    SourcesRead read(invocation, workspace, own);
    const auto compiler = dialect == Dialect::host
                              ? make_clang_compiler(invocation, command.file, workspace, read)
                              : make_cuda_compiler(invocation, command.file, context.plain_nvcc,
                                                   workspace, read, built);
    WindowsScan windows(context.families.windows, invocation, command.file, workspace, read);
    compiled = compile_or_share(*compiler, depth,
                                depth == ScanDepth::layouts ? context.families : kOnlyLayouts,
                                windows, read);
    compiled.images = compiler->images();
    if (compiler->makes_whole_calls() && !context.plain_nvcc) {
      compiled.fallback = fmt::format("the steps of {} were not recognised", invocation.program);
    }
    if (depth != ScanDepth::layouts) return;
    compiled.sources.assign(read.own_files.begin(), read.own_files.end());

    compiled.unread_macros = unread_macros(invocation.macros(), read);
  });
  inputs.add(own);
  return prepared.outcome == UnitScan::Outcome::compiled ? compiled : prepared;
}

}  // namespace cuda_doctor
