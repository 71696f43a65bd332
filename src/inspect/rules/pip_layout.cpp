#include "inspect/rules/pip_layout.h"

#include <re2/re2.h>

#include <algorithm>
#include <filesystem>

#include "cuda/known_libraries.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

bool is_pip_folder_of(const std::string& library, const std::string& folder) {
  // From CUDA 13 on, the toolkit's libraries share one folder.
  int shared = 0;
  if (RE2::FullMatch(folder, R"(nvidia/cu(\d\d)/lib)", &shared)) {
    return cuda_runtime_major(library).value_or(shared) == shared;
  }
  return folder == nvidia_pip_folder(library);
}

}  // namespace

std::string nvidia_pip_folder(const std::string& library) {
  std::string name;
  int version = 0;
  RE2::PartialMatch(library, "^lib(npp|[A-Za-z]+)", &name);
  if (RE2::PartialMatch(library, R"(\.so\.(\d\d)\b)", &version) && version >= 13) {
    return "nvidia/cu" + std::to_string(version) + "/lib";
  }
  std::ranges::transform(name, name.begin(), to_lower);
  if (const CudaLibrary* known = cuda_library_named(library).library) name = known->pip;
  return "nvidia/" + name + "/lib";
}

std::optional<std::string> supplying_pip_folder(const Dependency& dependency) {
  const Package* wheel = dependency.needed_by->package;
  if (wheel == nullptr || !wheel->is_wheel()) return std::nullopt;
  for (const std::string& searched : dependency.searched) {
    const std::string folder = (std::filesystem::path(searched) / "x")
                                   .lexically_normal()
                                   .parent_path()
                                   .lexically_relative(kWheelRoot);
    const std::string top = folder.substr(0, folder.find('/'));
    if (top.empty() || top.starts_with('.')) continue;
    const bool supplies =
        top == "nvidia"
            ? is_nvidia_library(dependency.name) && is_pip_folder_of(dependency.name, folder)
            : !is_nvidia_library(dependency.name) &&
                  wheel_requires(*wheel, replace_all(RE2::QuoteMeta(top), "_", "[-_]"));
    if (supplies) return folder;
  }
  return std::nullopt;
}

bool wheel_requires(const Package& wheel, const std::string& pattern) {
  const RE2 start("(?i)^(?:" + pattern + ")\\b", RE2::Quiet);
  return std::ranges::any_of(wheel.requirements, [&](const Requirement& each) {
    return RE2::PartialMatch(each.name, start);
  });
}

}  // namespace cuda_doctor::binaries
