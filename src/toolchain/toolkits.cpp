#include "toolchain/toolkits.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

#include "cuda/architectures.h"
#include "exec/process.h"
#include "toolchain/program_inputs.h"
#include "util/json_fields.h"
#include "util/text.h"

namespace cuda_doctor {

CUDA_DOCTOR_JSON_FIELDS(Toolkit, nvcc, found_by, version, why_unusable, root, default_host_compiler,
                        default_arch, archs, library_folders)

namespace {

std::vector<std::string> every_capture(std::string_view text, const RE2& pattern) {
  std::vector<std::string> captures;
  re2::StringPiece rest(text.data(), text.size());
  for (std::string capture; RE2::FindAndConsume(&rest, pattern, &capture);) {
    captures.push_back(capture);
  }
  return captures;
}

std::string first_capture(std::string_view text, const char* pattern) {
  std::string capture;
  RE2::PartialMatch({text.data(), text.size()}, RE2(pattern, RE2::Latin1), &capture);
  return capture;
}

std::string with_links_resolved(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(path, error);
  return error ? path : resolved;
}

std::string why_not_nvcc(const ProcessResult& result) {
  const std::string what = result.succeeded() ? "printed no CUDA version" : result.describe_end();
  const std::vector<std::string_view> lines = split_lines(trim(result.output));
  return lines.empty()
             ? fmt::format("`nvcc --version` {}", what)
             : fmt::format("`nvcc --version` {}: {}", what, abbreviate(lines.front(), 200));
}

Toolkit ask_nvcc(const std::string& nvcc, Inputs& inputs, std::chrono::seconds time_limit) {
  Toolkit toolkit{.nvcc = nvcc, .default_host_compiler = "gcc"};
  toolkit.root = fs::path(with_links_resolved(nvcc)).parent_path().parent_path();
  const auto ask = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), nvcc);
    ProcessResult result = run_process({.arguments = arguments, .time_limit = time_limit});
    inputs.repeatable = inputs.repeatable && result.succeeded();
    return result;
  };
  note_program(nvcc, environment_variable("PATH"), inputs);
  const ProcessResult version = ask({"--version"});
  if (version.succeeded()) toolkit.version = first_capture(version.output, R"(, V(\d[\d.]+))");
  if (toolkit.version.empty()) {
    toolkit.why_unusable = why_not_nvcc(version);
    inputs.repeatable = false;
    return toolkit;
  }
  toolkit.archs = every_capture(ask({"--list-gpu-code"}).output, R"((?m)^(sm_\d+)$)");
  std::ranges::sort(toolkit.archs, {}, arch_named);
  if (!toolkit.archs.empty()) toolkit.default_arch = toolkit.archs.front();
  read_dry_run(ask({"-dryrun", "probe.cu"}).output, toolkit);
  inputs.files.insert(toolkit.root + "/bin/nvcc");
  inputs.files.insert(toolkit.root + "/bin/nvcc.profile");
  // nvcc runs its host compiler even for a dry run.
  note_program(toolkit.default_host_compiler, environment_variable("PATH"), inputs);
  return toolkit;
}

}  // namespace

void read_dry_run(std::string_view output, Toolkit& toolkit) {
  const std::string here = first_capture(output, R"((?m)^#\$ _HERE_=(.+)$)");
  if (!here.empty()) toolkit.root = fs::path(with_links_resolved(here)).parent_path();
  // nvcc quotes the folder and not the name: "/opt/my gcc"/g++
  const std::string compiler =
      first_capture(output, R"((?m)^#\$ ((?:"[^"]*"|[^\s"=])+) .*-E -x c)");
  if (!compiler.empty()) toolkit.default_host_compiler = replace_all(compiler, "\"", "");
  const std::string arch = first_capture(output, R"(cicc"? .* -arch (compute_\w+) )");
  if (!arch.empty()) toolkit.default_arch = arch_named(arch).real_name();
  const std::string libraries = first_capture(output, R"((?m)^#\$ LIBRARIES=(.*)$)");
  for (const std::string& word : every_capture(libraries, R"re(("-L[^"]+"|-L\S+))re")) {
    toolkit.library_folders.push_back(with_links_resolved(replace_all(word, "\"", "").substr(2)));
  }
}

std::vector<Toolkit> describe_toolkits(const std::vector<FoundNvcc>& programs, Cache& cache,
                                       std::chrono::seconds time_limit) {
  std::vector<Toolkit> toolkits;
  std::map<std::string, Toolkit> answers;
  for (const FoundNvcc& program : programs) {
    const std::string nvcc = program.path;
    // Not the program's own link: nvcc finds its files relative to the name it is started by.
    const std::string identity =
        fs::path(with_links_resolved(program.path.parent_path())) / program.path.filename();
    if (!answers.contains(identity)) {
      const auto ask = [&](Inputs& inputs) { return Json(ask_nvcc(nvcc, inputs, time_limit)); };
      answers[identity] = cache.remember({"toolkit", nvcc, identity}, ask).get<Toolkit>();
    }
    const Toolkit& answer = answers[identity];
    auto known = std::ranges::find_if(toolkits, [&](const Toolkit& other) {
      return other.root == answer.root && other.version == answer.version;
    });
    if (known == toolkits.end()) known = toolkits.insert(known, answer);
    if (std::ranges::count(known->found_by, program.found_by) == 0) {
      known->found_by.push_back(program.found_by);
    }
  }
  return toolkits;
}

HostCompiler describe_host_compiler(const Toolkit& toolkit, const std::string& requested,
                                    Inputs& inputs, std::chrono::seconds time_limit) {
  std::string name = requested.empty() ? toolkit.default_host_compiler : requested;
  if (std::error_code ignored; fs::is_directory(name, ignored)) name += "/gcc";
  HostCompiler compiler{.requested = requested, .name = name};
  note_program(name, environment_variable("PATH"), inputs);
  const std::optional<fs::path> path = find_program(name);
  if (!path) return compiler;
  compiler.path = *path;
  const ProcessResult macros = run_process(
      {.arguments = {*path, "-E", "-dM", "-x", "c++", "-include", "limits.h", "/dev/null"},
       .time_limit = time_limit});
  inputs.repeatable = inputs.repeatable && macros.succeeded();
  const auto dotted = [&](std::initializer_list<const char*> names) {
    std::vector<std::string> parts;
    for (const char* macro : names) {
      parts.push_back(
          first_capture(macros.output, fmt::format(R"(#define {} (\d+))", macro).c_str()));
    }
    return parts.front().empty() ? "" : fmt::to_string(fmt::join(parts, "."));
  };
  const std::string clang = dotted({"__clang_major__", "__clang_minor__", "__clang_patchlevel__"});
  const std::string gcc = dotted({"__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"});
  if (!gcc.empty()) compiler.name = clang.empty() ? "gcc " + gcc : "clang " + clang;
  compiler.glibc = dotted({"__GLIBC__", "__GLIBC_MINOR__"});
  return compiler;
}

}  // namespace cuda_doctor
