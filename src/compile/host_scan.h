#pragma once

#include <optional>
#include <string>

#include "compile/preprocessed.h"
#include "toolchain/languages.h"

namespace cuda_doctor {

// Among the class names of a file that looks like CUDA.
inline constexpr std::string_view kKernelSyntax = "<<<";

// A C or C++ file that the host compiler builds, directly or through nvcc. It is preprocessed once,
// when first needed. Both questions work as scan_unit() does.
class HostFile {
 public:
  HostFile(CompileCommand command, Dialect dialect, const CheckContext& context)
      : command_(std::move(command)), dialect_(dialect), context_(context) {}

  // Compiles nothing. `class_names` gets the words that may name a class that it defines, each
  // between spaces, to tell whether it is worth compiling.
  UnitScan survey(Inputs& inputs, std::string& class_names);
  // Also fills in UnitScan::host.
  UnitScan compile(Inputs& inputs);

 private:
  const UnitScan& preprocessed();
  Invocation host_invocation(const Invocation& scanned);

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
};

}  // namespace cuda_doctor
