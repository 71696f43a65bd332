#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "compile/scan.h"
#include "exec/process.h"
#include "probes/probe.h"

namespace cuda_doctor {

// A toolkit, the value for -ccbin (or none) and an architecture (or none, if the flags name it).
struct ProbeTarget {
  std::string nvcc;
  std::string host_compiler;
  std::string arch;
};

// Compiles and runs probes in a temporary folder, which is made only once it is needed. Safe to
// share between threads. Throws Error if the folder cannot be made or written.
class Workbench {
 public:
  using Probes = std::vector<const Probe*>;
  using Flags = std::vector<std::string>;

  Workbench(const CheckContext& context, std::chrono::seconds time_limit);

  const CheckContext& context() const { return context_; }

  // Several probes become one translation unit. `whole`: with main(), as if it were to be run.
  UnitScan scan(const ProbeTarget& target, const Probes& probes, const Flags& flags,
                ScanDepth depth, bool whole, Inputs& inputs);

  // One nvcc call from source to executable, whose bytes go to `program` unless that is null.
  UnitScan build(const ProbeTarget& target, const Probes& probes, const Flags& flags,
                 std::string* program);

  // A hash of CUDA's half and bfloat16 headers as device code sees them; nothing on failure.
  std::optional<std::string> preprocess_half_headers(const ProbeTarget& target, const Flags& flags);

  ProcessResult run_tool(std::vector<std::string> arguments);
  ProcessResult run_program(const std::string& program);

  // The folder with the built-in probes and their headers.
  fs::path folder();
  fs::path new_file(std::string_view suffix);

  // Whether `file`, as a scan's result has it, belongs to `probe`.
  static bool is_file_of(const Probe& probe, const std::string& file);

 private:
  fs::path source_of(const Probes& probes);
  Flags nvcc_arguments(const ProbeTarget& target, const Flags& flags);
  ProcessResult run_nvcc(Flags arguments);
  std::string without_own_paths(std::string_view text);

  CheckContext context_;
  std::mutex mutex_;
  std::optional<TempDir> folder_;
  unsigned files_made_ = 0;
};

// What a finished nvcc call says of its input.
UnitScan outcome_of_nvcc(const ProcessResult& result);

}  // namespace cuda_doctor
