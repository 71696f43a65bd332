#include "compile/windows_scan.h"

#include <fmt/format.h>

#include <cstdlib>

#include "util/matches.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::string_view kEndOfSource = "__cuda_doctor_end_of_source";

// nvcc's own macros. cuda_runtime.h gives the version before any header asks for it.
constexpr std::string_view kAsNvccReadsIt = R"(#undef __clang__
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ (CUDART_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDART_VERSION % 1000 / 10)
#include <cuda_runtime_api.h>
#include <cuda_runtime.h>
)";

// The only headers of Windows that change a user's class.
void write_packing_headers(const fs::path& folder) {
  for (const int limit : {1, 2, 4, 8}) {
    write_file(folder / fmt::format("pshpack{}.h", limit),
               fmt::format("#pragma pack(push, {})\n", limit));
  }
  write_file(folder / "poppack.h", "#pragma pack(pop)\n");
}

}  // namespace

void WindowsScan::run(WindowsComparison& comparison, UnitScan& scan) {
  note_program(target_.clang, workspace_.variable("PATH"), read_.inputs);
  scan.windows.bits = target_.bits;
  std::string failure;
  try {
    scan.windows.clang_version = trim(workspace_.run({target_.clang, "-dumpversion"}));
    comparison.run({[&](Abi abi, const auto& names) { return outline(abi, names); },
                    [&](const std::string& path) { return read_.paths.real(path); },
                    [&](Abi abi, const std::string& source) { return dump(abi, source); },
                    std::atoi(scan.windows.clang_version.c_str()) >= 18},
                   scan.windows, scan.gaps);
    return;
  } catch (const Rejection& rejection) {
    failure = "clang said " + abbreviate(rejection.first_error(), 300);
  } catch (const Error& error) {
    failure = error.what();
  }
  read_.inputs.repeatable = false;
  scan.gaps.push_back({"the Windows layouts", failure});
}

// The system's headers are left out, as those of Windows are not here.
Words WindowsScan::reading_flags(Abi abi) const {
  Words flags = target_flags(abi, target_.bits);
  const std::string standard = invocation_.last_value("-std");
  flags.insert(flags.end(),
               {"-x", "c++", standard.empty() ? "-std=c++17" : "-std=" + standard, "-nostdinc"});
  if (abi == Abi::this_machine) flags.emplace_back("-fgnuc-version=12");
  for (const std::string& macro : invocation_.macros()) flags.push_back("-D" + macro);
  Words folders = invocation_.values_of(kHeaderFolder);
  for (const fs::path file : read_.inputs.files) {
    if (file.filename() == "cuda_runtime.h")
      folders.insert(folders.end(), {file.parent_path(), file.parent_path() / "cccl"});
  }
  folders.insert(folders.end(), {"/usr/local/include", workspace_.path()});
  for (const std::string& folder : folders) flags.insert(flags.end(), {"-I", folder});
  return flags;
}

SourceOutline WindowsScan::outline(Abi abi, const std::set<std::string, std::less<>>& class_names) {
  static const RE2 kInclude(R"((?m)^#include(?:_next)? [<"]([^>"\n]+))", RE2::Latin1);
  const fs::path output = workspace_ / "outline.ii";
  write_packing_headers(workspace_.path());
  write_file(workspace_ / "as-nvcc.h", kAsNvccReadsIt);
  write_file(workspace_ / "outline.cpp", fmt::format("{}\n", kEndOfSource));
  Words command = reading_flags(abi);
  command.insert(command.begin(), {target_.clang, "-include", workspace_ / "as-nvcc.h"});
  for (const std::string& file : invocation_.values_of(kForcedFile))
    command.insert(command.end(), {"-include", file});
  // -MG passes over a header that is missing, and -dI names it, as it may appear later.
  command.insert(command.end(),
                 {"-include", file_, "-E", "-dI", "-w", "-ferror-limit=0", "-MD", "-MF",
                  workspace_ / "outline.d", "-Xclang", "-MG", workspace_ / "outline.cpp"});
  try {
    run_into(output, command);
  } catch (const Rejection&) {
    // Without those headers an #error is to be expected, and clang reads on.
    if (!contains(read_file(output), kEndOfSource)) throw;
  }
  const std::string text = read_file(output);
  SourcesRead for_cache_only = read_;
  note_preprocessed(text, workspace_.directory(), for_cache_only);
  for_each_match(text, kInclude, [&](std::string_view /*whole*/, std::string_view name) {
    read_.inputs.headers.names.emplace(name);
  });
  SourceOutline found = read_outline(text, class_names);
  for (ClassOutline& outline : found.classes)
    outline.location.file = read_.paths.real(outline.location.file);
  return found;
}

std::string WindowsScan::dump(Abi abi, const std::string& source) const {
  write_file(workspace_ / "skeleton.cpp", source);
  run_into(workspace_ / "layouts.txt",
           record_dump_command(target_.clang, abi, target_.bits, {workspace_ / "skeleton.cpp"}));
  return read_file(workspace_ / "layouts.txt");
}

// The output is too long to be captured, and clang removes the file of -o after any error.
void WindowsScan::run_into(const fs::path& output, const Words& command) const {
  Words redirected = {"/bin/sh", "-c", R"(exec "$@" >"$0")", output};
  redirected.insert(redirected.end(), command.begin(), command.end());
  workspace_.run(std::move(redirected));
}

}  // namespace cuda_doctor
