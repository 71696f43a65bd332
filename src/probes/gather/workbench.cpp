#include "probes/gather/workbench.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include "compile/outcome.h"
#include "toolchain/scan_flags.h"
#include "toolchain/shell_words.h"
#include "util/embedded.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// How the workbench's folder reads in results, which outlive it.
constexpr std::string_view kShownFolder = "probes";
constexpr std::size_t kKeptProbeOutput = 16 << 10;

}  // namespace

UnitScan outcome_of_nvcc(const ProcessResult& result) {
  Inputs unused;
  UnitScan scan =
      with_outcome(unused, [&](UnitScan& /*scan*/) { output_or_throw("nvcc", result); });
  scan.output = result.output;
  return scan;
}

Workbench::Workbench(const CheckContext& context, std::chrono::seconds time_limit)
    : context_(context) {
  context_.time_limit = time_limit;
}

fs::path Workbench::folder() {
  const std::lock_guard lock(mutex_);
  if (folder_) return folder_->path();
  try {
    folder_.emplace();
    for (const auto& [path, content] : probe_files()) {
      std::error_code reported_by_the_write;
      fs::create_directories((*folder_ / path).parent_path(), reported_by_the_write);
      write_file(*folder_ / path, content);
    }
  } catch (const Error&) {
    folder_.reset();
    throw;
  }
  return folder_->path();
}

fs::path Workbench::new_file(std::string_view suffix) {
  const fs::path place = folder();
  const std::lock_guard lock(mutex_);
  return place / fmt::format("made-{}{}", ++files_made_, suffix);
}

bool Workbench::is_file_of(const Probe& probe, const std::string& file) {
  if (probe.built_in) return file.ends_with(fmt::format("{}/{}", kShownFolder, probe.file));
  return !file.starts_with(fmt::format("{}/", kShownFolder));
}

// The same probes always give the same file, so that scans can share their work.
fs::path Workbench::source_of(const Probes& probes) {
  if (probes.size() == 1) return folder() / probes.front()->file;
  std::string text;
  for (const Probe* probe : probes) text += fmt::format("#include \"{}\"\n", probe->file);
  fs::path path = folder() / fmt::format("layouts-{}.cu", hash_of(text).substr(0, 8));
  const std::lock_guard lock(mutex_);
  if (!fs::exists(path)) write_file_atomically(path, text);
  return path;
}

Workbench::Flags Workbench::nvcc_arguments(const ProbeTarget& target, const Flags& flags) {
  Flags arguments = {target.nvcc, "-I", folder() / "include", "-Wno-deprecated-gpu-targets"};
  if (!target.host_compiler.empty()) {
    arguments.insert(arguments.end(), {"-ccbin", target.host_compiler});
  }
  if (!target.arch.empty()) arguments.push_back("-arch=" + target.arch);
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return arguments;
}

std::string Workbench::without_own_paths(std::string_view text) {
  return replace_all(text, folder().lexically_normal().string(), kShownFolder);
}

UnitScan Workbench::scan(const ProbeTarget& target, const Probes& probes, const Flags& flags,
                         ScanDepth depth, bool whole, Inputs& inputs) {
  CompileCommand command{fs::current_path(), source_of(probes), nvcc_arguments(target, flags)};
  if (!whole) command.arguments.emplace_back("-DCUDA_DOCTOR_COMPILE_ONLY");
  command.arguments.insert(command.arguments.end(), {"-c", command.file});
  UnitScan result = scan_unit(command, depth, context_, inputs);
  result.output = abbreviate(without_own_paths(result.output), kKeptProbeOutput);
  result.why = without_own_paths(result.why);
  result.kernels.clear();
  result.host = {};
  for (CrossingType& type : result.types) {
    std::error_code ignored;
    const fs::path inside = fs::relative(type.location.file, folder(), ignored);
    if (!inside.empty() && *inside.begin() != "..") type.location.file = kShownFolder / inside;
  }
  return result;
}

UnitScan Workbench::build(const ProbeTarget& target, const Probes& probes, const Flags& flags,
                          std::string* program) {
  const fs::path executable = new_file("");
  Flags arguments = nvcc_arguments(target, flags);
  arguments.insert(arguments.end(), {source_of(probes), "-o", executable});
  UnitScan result = outcome_of_nvcc(run_nvcc(std::move(arguments)));
  result.output = abbreviate(without_own_paths(result.output), kKeptProbeOutput);
  if (result.outcome == UnitScan::Outcome::compiled) {
    if (!fs::exists(executable)) return {.why = "nvcc reported success and wrote no program"};
    if (program != nullptr) *program = read_file(executable);
    fs::remove(executable);
  }
  return result;
}

std::optional<std::string> Workbench::preprocess_half_headers(const ProbeTarget& target,
                                                              const Flags& flags) {
  const fs::path text = new_file(".ii");
  Flags arguments = nvcc_arguments(target, flags);
  arguments.insert(arguments.end(), {"-E", folder() / "half-headers.cu", "-o", text});
  if (!run_nvcc(std::move(arguments)).succeeded()) return std::nullopt;
  return hash_of(read_file(text));
}

ProcessResult Workbench::run_nvcc(Flags arguments) {
  // nvcc would add these flags itself, with any that write files into the working directory.
  const auto harmless_flags_in = [](const char* variable) {
    return for_scan(Invocation::parse(Dialect::nvcc, "",
                                      split_nvcc_variable(environment_variable(variable)),
                                      fs::current_path()))
        .flags();
  };
  const Flags before = harmless_flags_in("NVCC_PREPEND_FLAGS");
  const Flags after = harmless_flags_in("NVCC_APPEND_FLAGS");
  arguments.insert(arguments.begin() + 1, before.begin(), before.end());
  arguments.insert(arguments.end(), after.begin(), after.end());
  return run_tool(std::move(arguments));
}

ProcessResult Workbench::run_tool(std::vector<std::string> arguments) {
  return run_process(
      {.arguments = std::move(arguments),
       .environment = {{"TMPDIR", folder()}, {"NVCC_PREPEND_FLAGS", ""}, {"NVCC_APPEND_FLAGS", ""}},
       .time_limit = context_.time_limit});
}

ProcessResult Workbench::run_program(const std::string& program) {
  const fs::path executable = new_file("");
  write_file(executable, program);
  fs::permissions(executable, fs::perms::owner_all);
  ProcessResult result = run_tool({executable});
  fs::remove(executable);
  result.output = without_own_paths(result.output);
  return result;
}

}  // namespace cuda_doctor
