#include "toolchain/program_search.h"

#include <glob.h>
#include <re2/re2.h>

#include <algorithm>
#include <cstring>
#include <set>

#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// Newer versions come first: cuda-12.10 before cuda-12.9.
std::vector<fs::path> paths_matching(const std::string& folder, std::string_view pattern) {
  std::string literal = folder;
  RE2::GlobalReplace(&literal, R"([\\*?\[])", R"(\\\0)");
  glob_t matches{};
  glob(fmt::format("{}/{}", literal, pattern).c_str(), GLOB_NOSORT, nullptr, &matches);
  std::vector<fs::path> paths(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  globfree(&matches);
  std::ranges::sort(paths, [](const fs::path& left, const fs::path& right) {
    return strverscmp(left.c_str(), right.c_str()) > 0;
  });
  return paths;
}

// CMake lets the variable carry arguments after the program.
std::optional<fs::path> nvcc_of_cudacxx() {
  const std::string value = environment_variable("CUDACXX");
  if (value.empty()) return std::nullopt;
  std::optional<fs::path> program = find_program(value);
  if (!program) program = find_program(value.substr(0, value.find(" -")));
  if (program && contains(program->filename().string(), "clang")) return std::nullopt;
  return program;
}

}  // namespace

std::vector<FoundNvcc> search_for_nvcc() {
  std::vector<FoundNvcc> found;
  const auto look = [&](const std::string& folder, std::string_view pattern, const char* source) {
    for (const fs::path& path : paths_matching(folder, pattern)) {
      if (const auto program = find_program(path)) {
        found.push_back({program->lexically_normal(), source});
      }
    }
  };
  const auto look_under = [&](const char* variable, std::string_view pattern, const char* source) {
    const std::string folder = environment_variable(variable);
    if (!folder.empty()) look(folder, pattern, source);
  };

  if (const auto program = nvcc_of_cudacxx()) found.push_back({*program, "CUDACXX"});
  for (const std::string& folder : split(environment_variable("PATH"), ':')) {
    const bool shadowed = !found.empty() && found.back().found_by != "CUDACXX";
    look(folder, "nvcc", shadowed ? "later on PATH" : "PATH");
  }
  for (const char* variable :
       {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT", "CUDA_ROOT", "CONDA_PREFIX"}) {
    look_under(variable, "bin/nvcc", variable);
  }
  for (const char* pattern :
       {"usr/local/cuda/bin/nvcc", "usr/local/cuda-*/bin/nvcc", "opt/cuda*/bin/nvcc",
        "usr/lib/nvidia-cuda-toolkit/bin/nvcc", "opt/nvidia/hpc_sdk/*/*/cuda/*/bin/nvcc"}) {
    look("", pattern, "usual folder");
  }
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
    look_under(variable, "lib/python3*/site-packages/nvidia/cu*/bin/nvcc", "pip");
  }
  look_under("HOME", ".local/lib/python3*/site-packages/nvidia/cu*/bin/nvcc", "pip");
  look_under("MAMBA_ROOT_PREFIX", "envs/*/bin/nvcc", "conda");
  for (const char* base : {".conda", "*conda3", "miniforge3", "mambaforge", "micromamba"}) {
    look_under("HOME", fmt::format("{}/bin/nvcc", base), "conda");
    look_under("HOME", fmt::format("{}/envs/*/bin/nvcc", base), "conda");
  }
  look("", "opt/conda/bin/nvcc", "conda");
  look("", "opt/conda/envs/*/bin/nvcc", "conda");
  return found;
}

std::optional<fs::path> default_nvcc() {
  const std::vector<FoundNvcc> found = search_for_nvcc();
  return found.empty() ? std::nullopt : std::optional(found.front().path);
}

fs::path resolve_nvcc(const std::string& name) {
  for (const std::string& candidate : {name, name + "/bin/nvcc", name + "/nvcc"}) {
    const std::optional<fs::path> program = name.empty() ? std::nullopt : find_program(candidate);
    if (program) return *program;
  }
  throw Error("--nvcc {}: there is no such program, or it is not executable", name);
}

std::vector<fs::path> search_for_host_compilers() {
  static const RE2 kCompilerName(R"((?:\w+-conda-linux-gnu-)?(?:g|clang)\+\+(?:-[\d.]+)?)");
  std::vector<std::string> folders = split(environment_variable("PATH"), ':');
  folders.emplace_back("/usr/bin");
  for (const fs::path& folder : paths_matching("/opt/rh", "*toolset-*/root/usr/bin")) {
    folders.push_back(folder);
  }
  std::vector<fs::path> compilers;
  std::set<fs::path> seen;
  for (const std::string& folder : folders) {
    for (const fs::path& path : paths_matching(folder, "*g++*")) {
      if (!RE2::FullMatch(path.filename().string(), kCompilerName) || !find_program(path)) continue;
      if (seen.insert(fs::canonical(path)).second) compilers.push_back(fs::absolute(path));
    }
  }
  std::stable_partition(compilers.begin(), compilers.end(), [](const fs::path& path) {
    return !contains(path.filename().string(), "clang");
  });
  return compilers;
}

std::string find_clang() {
  for (const fs::path& path : search_for_host_compilers()) {
    if (contains(path.filename().string(), "clang")) return path;
  }
  return find_program("clang").value_or("");
}

}  // namespace cuda_doctor
