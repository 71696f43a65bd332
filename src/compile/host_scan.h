#pragma once

#include <optional>
#include <string>

#include "compile/preprocessed.h"
#include "definitions/outline.h"
#include "toolchain/languages.h"

namespace cuda_doctor {

// Among the class names of a file that looks like CUDA.
inline constexpr std::string_view kKernelSyntax = "<<<";

// A C or C++ file that the host compiler builds, directly or through nvcc. It is preprocessed once,
// when first needed. The questions work as scan_unit() does.
class HostFile {
 public:
  HostFile(CompileCommand command, Dialect dialect, const CheckContext& context)
      : command_(std::move(command)), dialect_(dialect), context_(context) {}

  // Compiles nothing. `class_names` gets the words that may name a class that it defines, each
  // between spaces, to tell whether it is worth compiling.
  UnitScan survey(Inputs& inputs, std::string& class_names);
  // Also fills in UnitScan::host.
  UnitScan compile(Inputs& inputs);
  // As ScanDepth::host_bodies.
  UnitScan dump_bodies(Inputs& inputs);

 private:
  const UnitScan& preprocessed();
  Invocation host_invocation(const Invocation& scanned);
  // Compiles the preprocessed text with `flags`, to the workspace's host.o, and calls
  // `read_result`.
  UnitScan compile_with(
      Inputs& inputs, const std::function<Words(bool is_clang, const Workspace&)>& flags,
      const std::function<void(const Workspace&, SourcesRead&, UnitScan&)>& read_result);

  CompileCommand command_;
  Dialect dialect_;
  const CheckContext& context_;
  Inputs inputs_;
  std::optional<Workspace> workspace_;
  std::optional<SourcesRead> read_;
  std::optional<UnitScan> preprocessed_;
  Invocation invocation_;
  Language language_ = Language::cxx;
  std::string text_;
  std::optional<Outline> outline_;
};

}  // namespace cuda_doctor
