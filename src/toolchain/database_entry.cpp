#include "toolchain/database_entry.h"

#include <re2/re2.h>

#include <algorithm>

#include "toolchain/build_rule.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// CMake writes objects to `NAME.dir/` or, with short names, `.o/HASH/`; Meson to `NAME.p/`.
std::string target_of(const Invocation& invocation, const fs::path& directory) {
  static const RE2 kTargetFolder(R"(^(.*[^/]\.(?:dir|p)|(?:.*/)?\.o/[0-9a-f]{8})/)", RE2::Latin1);
  std::string folder;
  if (!RE2::PartialMatch(invocation.last_value("-o"), kTargetFolder, &folder)) return "";
  std::string target = normal_path(directory / folder);
  // The configurations of a multi-config build are not linked together.
  for (const std::string& macro : invocation.macros()) {
    if (macro.starts_with("CMAKE_INTDIR="))
      target += "/" + replace_all(macro.substr(macro.find('=') + 1), "\"", "");
  }
  return target;
}

// Only clang knows `-x cuda` and `--cuda-gpu-arch`, under whatever name it runs.
bool is_clang_cuda(const Invocation& invocation, const DatabaseEntry& entry) {
  const std::string program = fs::path(invocation.program).filename();
  return entry.language == Language::cuda && program != "nvcc_wrapper" && program != "hipcc" &&
         (contains(program, "clang") || invocation.has(kArchitecture) ||
          invocation.last_value("-x") == "cuda");
}

bool makes_device_code(const Invocation& invocation, const DatabaseEntry& entry) {
  static const RE2 kGcc(R"((.*-)?(gcc|g\+\+|cc|c\+\+)(-[\d.]+)?)");
  const std::string program = fs::path(invocation.program).filename();
  if (program == "nvcc_wrapper" || program == "hipcc" || invocation.has(kOtherCuda)) return true;
  // gcc cannot, and a finding says so.
  if (entry.language == Language::cuda)
    return invocation.has("-x") || !RE2::FullMatch(program, kGcc);
  return entry.language == Language::hip;
}

fs::path located(const std::string& program, const fs::path& directory) {
  return contains(program, "/") ? directory / program : fs::path(program);
}

}  // namespace

DatabaseEntry describe_invocation(CompileCommand command, const Invocation& invocation) {
  command.arguments = invocation.arguments();
  DatabaseEntry entry{std::move(command)};
  entry.target = target_of(invocation, entry.command.directory);
  entry.language = language_of(invocation, entry.command.file);
  const std::string program = fs::path(invocation.program).filename();
  if (invocation.dialect == Dialect::nvcc) {
    entry.compiler = entry.language == Language::cuda ? Compiler::nvcc : Compiler::nvcc_as_host;
    for (const auto& [name, nothing] : without_nvcc_variables()) {
      if (!entry.command.variable(name).empty()) entry.command.environment[name] = nothing;
    }
  } else if (is_clang_cuda(invocation, entry)) {
    entry.compiler = Compiler::clang;
  } else if (makes_device_code(invocation, entry)) {
    entry.compiler = Compiler::unsupported;
    entry.problem = fmt::format(
        "it is compiled by {}, and only nvcc's and clang's CUDA can be checked", program);
    return entry;
  } else if (!looks_like_compiler(program) && !invocation.has(kNoLink)) {
    entry.problem = fmt::format("its command runs {}, which is not known as a compiler", program);
    return entry;
  }
  if (entry.language == Language::unknown)
    entry.problem = "neither its suffix nor a -x tells its language";
  return entry;
}

DatabaseEntry describe_command(const CompileCommand& command) {
  const std::string program = fs::path(command.arguments.at(0)).filename();
  const bool is_nvcc = contains(program, "nvcc") && program != "nvcc_wrapper";
  CompileCommand placed = command;
  placed.arguments[0] = located(command.arguments[0], command.directory);
  if (!placed.launcher.empty())
    placed.launcher[0] = located(command.launcher[0], command.directory);
  try {
    return describe_invocation(placed,
                               Invocation::of(placed, is_nvcc ? Dialect::nvcc : Dialect::host));
  } catch (const Error& error) {
    return {placed, is_nvcc ? Compiler::nvcc : Compiler::host, "", error.what(),
            language_by_suffix(command.file)};
  }
}

}  // namespace cuda_doctor
