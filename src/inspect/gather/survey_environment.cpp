#include "inspect/gather/survey_environment.h"

#include <re2/re2.h>

#include <algorithm>

#include "exec/jobs.h"
#include "exec/process.h"
#include "inspect/gather/folder_walk.h"
#include "inspect/gather/module_scan.h"
#include "inspect/gather/python_layout.h"
#include "inspect/gather/resolve.h"
#include "inspect/gather/search_path.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

constexpr std::chrono::seconds kToolTimeLimit{30};

bool is_named_like_library(const std::string& path) {
  static const RE2 kSuffix(R"(\.so(?:\.\d+)*$)", RE2::Latin1);
  return contains(path, ".so") && RE2::PartialMatch(path, kSuffix);
}

// NVIDIA's own packages are left out: what a framework loads of them is read then.
std::vector<fs::path> list_libraries(const PythonEnvironment& environment,
                                     std::vector<NotChecked>& gaps) {
  const auto wanted = [](const fs::directory_entry& entry) {
    std::error_code ignored;
    const std::string& path = entry.path().native();
    return entry.is_directory(ignored)
               ? !path.ends_with("/__pycache__") && !path.ends_with("/include")
               : is_named_like_library(path);
  };
  std::vector<fs::path> files;
  for (const fs::path& entry : importable_entries(environment)) {
    std::error_code ignored;
    if (!fs::is_directory(entry, ignored)) {
      if (is_named_like_library(entry)) files.push_back(entry);
      continue;
    }
    for (fs::path& file : walk_folder(entry, wanted, gaps)) {
      if (std::ranges::count(environment.pip_folders, file.parent_path().native()) == 0)
        files.push_back(std::move(file));
    }
  }
  std::set<FileId> seen;
  std::erase_if(files, [&](const fs::path& file) { return !seen.insert(file_id(file)).second; });
  return files;
}

void read_libraries(Inventory& inventory) {
  const std::vector<fs::path> files =
      list_libraries(inventory.environments.front(), inventory.unreadable);
  std::vector<Binary> binaries(files.size());
  std::vector<std::string> failures(files.size());
  run_jobs(files.size(), available_cores(), "", [&](std::size_t index) {
    try {
      const ByteSource source = ByteSource::open(files[index]);
      const FileIdentity identity = identify_file(source.read_up_to(0, kIdentifyingBytes));
      if (identity.kind == FileKind::unknown && !identity.is_linker_script)
        throw Error("it is {}", identity.description);
      if (identity.kind != FileKind::elf) return;
      Binary& binary = binaries[index] = binary_on_disk(files[index], source);
      binary.nvidia = is_nvidia_file(binary);
      binary.modules.push_back(scan_elf(source, binary, Depth::outline));
    } catch (const Error& error) {
      failures[index] = error.what();
    }
  });
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (!failures[index].empty())
      inventory.unreadable.push_back({display_path(files[index]), failures[index]});
    if (!binaries[index].modules.empty()) inventory.binaries.push_back(std::move(binaries[index]));
  }
}

// The version of the driver's library that the loader finds, which in a container may be newer
// than the kernel's part.
std::string driver_library_version() {
  static const RE2 kVersion(R"(libcuda\.so\.(\d{3}\.[\d.]+))");
  SearchPath search;
  std::vector<std::string> paths;
  for (const std::string& folder : search.library_path) paths.push_back(folder + "/libcuda.so.1");
  for (std::string& path : search.on_system("libcuda.so.1", true)) paths.push_back(std::move(path));
  for (const std::string& path : paths) {
    std::error_code failure;
    const std::string name = fs::canonical(path, failure).filename();
    std::string version;
    if (failure) continue;
    RE2::FullMatch(name, kVersion, &version);
    return version;
  }
  return "";
}

void ask_for_gpus(Machine& machine) {
  static const RE2 kRow(R"((\d{1,2})\.(\d), *([\d.]+))");
  const std::optional<fs::path> tool = find_program("nvidia-smi");
  if (!tool) return;
  const ProcessResult result = run_process(
      {.arguments = {*tool, "--query-gpu=compute_cap,driver_version", "--format=csv,noheader"},
       .time_limit = kToolTimeLimit});
  std::set<int> gpus;
  std::string version;
  for (const std::string_view line : split_lines(result.output)) {
    if (Release gpu; RE2::FullMatch(trim(line), kRow, &gpu.major, &gpu.minor, &version))
      gpus.insert(10 * gpu.major + gpu.minor);
  }
  if (gpus.empty()) return;
  machine.gpus = {gpus.begin(), gpus.end()};
  if (std::string library = driver_library_version(); !library.empty())
    version = std::move(library);
  try {
    machine.driver = parse_driver(version);
  } catch (const Error&) {
    machine.unknown_driver = version;
  }
}

// In the order of torch.utils.cpp_extension.
std::optional<ExtensionCompiler> find_extension_compiler() {
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const std::string toolkit = environment_variable(variable);
    if (!toolkit.empty()) return ExtensionCompiler{toolkit + "/bin/nvcc", variable};
  }
  if (const auto nvcc = find_program("nvcc")) return ExtensionCompiler{*nvcc, "PATH"};
  if (const auto nvcc = find_program("/usr/local/cuda/bin/nvcc")) return ExtensionCompiler{*nvcc};
  return std::nullopt;
}

void ask_compiler(ExtensionCompiler& nvcc) {
  static const RE2 kRelease(R"(release (\d{1,2})\.(\d{1,2}))");
  const ProcessResult version =
      run_process({.arguments = {nvcc.path, "--version"}, .time_limit = kToolTimeLimit});
  if (Release release; RE2::PartialMatch(version.output, kRelease, &release.major, &release.minor))
    nvcc.release = release;
  const TempDir folder;
  write_file(folder / "empty.cu", "");
  const ProcessResult trial = run_process({{nvcc.path, "-E", "empty.cu", "-o", "empty.ii"},
                                           folder.path(),
                                           {{"TMPDIR", folder.path()}},
                                           kToolTimeLimit});
  if (trial.succeeded()) return;
  const std::vector<std::string_view> lines = split_lines(trial.output);
  const auto error = std::ranges::find_if(lines, [](std::string_view line) {
    return contains(line, "error") || contains(line, "fatal");
  });
  nvcc.failure =
      error != lines.end() ? abbreviate(trim(*error), 200) : "it " + trial.describe_end();
}

}  // namespace

void survey_environment(const std::string& where, const Question& question,
                        EnvironmentSurvey& survey) {
  PythonEnvironment& environment = survey.inventory.environments.emplace_back();
  read_environment(where, environment);
  Machine& machine = survey.machine;
  if (environment.torch && environment.torch->cuda) machine.nvcc = find_extension_compiler();
  const std::vector<std::function<void()>> tasks = {[&] {
                                                      read_libraries(survey.inventory);
                                                      resolve_environment(survey.inventory);
                                                    },
                                                    [&] {
                                                      // GPUs that are named are another machine's,
                                                      // whose driver this one does not tell.
                                                      if (question.gpus.empty())
                                                        ask_for_gpus(machine);
                                                    },
                                                    [&] {
                                                      if (machine.nvcc) ask_compiler(*machine.nvcc);
                                                    }};
  run_jobs(tasks.size(), tasks.size(), "", [&](std::size_t index) { tasks[index](); });
}

}  // namespace cuda_doctor::binaries
