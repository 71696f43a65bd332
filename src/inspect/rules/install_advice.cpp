#include "inspect/rules/install_advice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "inspect/rules/version_text.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

std::string pinned(const Distribution& like, const std::string& name, const std::string& version) {
  const char* relation = like.installer == Installer::conda ? "=" : "==";
  return version.empty() ? name : name + relation + version.substr(0, version.find('+'));
}

const char* variable_of(Route route) {
  return route == Route::library_path ? "LD_LIBRARY_PATH"
         : route == Route::preload    ? "LD_PRELOAD"
                                      : nullptr;
}

}  // namespace

std::optional<int> cuda_major_of(const Load& load) {
  const Module& root = load.root->module();
  std::optional<int> major;
  if (root.static_runtime && root.toolkit) major = root.toolkit->major;
  for (const Dependency* each : load.dependencies) major = std::max(major, each->cuda.cuda_major());
  return major;
}

Fix install_fix(std::string summary, const Distribution& like,
                const std::vector<std::string>& packages, const std::vector<std::string>& options) {
  const PythonEnvironment& environment = *like.environment;
  const std::string python =
      environment.interpreter.empty() ? "python" : environment.interpreter.string();
  std::vector<std::string> words = {python, "-m", "pip", "install"};
  if (like.installer == Installer::uv) words = {"uv", "pip", "install", "--python", python};
  if (like.installer == Installer::conda) words = {"conda", "install", "-p", environment.prefix};
  if (like.installer != Installer::conda) words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), packages.begin(), packages.end());
  return {std::move(summary), false, shell_join(words)};
}

Fix reinstall_fix(const Distribution& distribution) {
  return install_fix(fmt::format("Install {} again", distribution.name), distribution,
                     {"--force-reinstall", "--no-deps",
                      pinned(distribution, distribution.name, distribution.version)});
}

Fix rebuild_package_fix(const Distribution& distribution, const std::string& settings) {
  const std::string& name = distribution.name;
  if (distribution.installer == Installer::conda) {
    return install_fix(fmt::format("Let conda pick a build of {} that fits", name), distribution,
                       {"--update-specs", name});
  }
  Fix fix = install_fix(fmt::format("Build {} from source in this environment", name), distribution,
                        {pinned(distribution, name, distribution.version)},
                        {"--force-reinstall", "--no-deps", "--no-build-isolation", "--no-cache-dir",
                         "--no-binary", name});
  if (!settings.empty()) fix.code = settings + " " + fix.code;
  return fix;
}

std::optional<Fix> cuda_library_fix(const Load& load, const Dependency& dependency) {
  const CudaLibrary* library = dependency.cuda.library;
  const Distribution* present = dependency.found ? dependency.found->owner : nullptr;
  const Distribution* user = load.root->owner ? load.root->owner : dependency.needed_by->owner;
  if (user == nullptr || library == nullptr) return std::nullopt;
  if (user->installer == Installer::conda) {
    return install_fix("Install the release that goes with the rest", *user,
                       {"--update-specs", std::string(library->conda)});
  }
  if (const Requirement* wanted = user->requirement_on(*library);
      wanted && !wanted->version.empty()) {
    return install_fix(fmt::format("Install the release that {} asks for", user->name), *user,
                       {wanted->name + (wanted->exact ? "==" : ">=") + wanted->version},
                       {"--force-reinstall", "--no-deps"});
  }
  const std::optional<int> major =
      dependency.cuda.cuda_major() ? dependency.cuda.cuda_major() : cuda_major_of(load);
  const bool is_nvidias = present != nullptr && present->name.starts_with("nvidia-");
  if (!is_nvidias && !major) return std::nullopt;
  return install_fix("Install the newest release for this version of CUDA", *user,
                     {is_nvidias ? present->name : library->pip_package(major.value_or(0))},
                     {"--upgrade"});
}

std::string describe_copy(const Dependency& dependency) {
  std::vector<std::string> facts;
  if (!dependency.found->release.empty()) facts.push_back(dependency.found->release);
  if (const char* variable = variable_of(dependency.route))
    facts.push_back(fmt::format("by {}", variable));
  return facts.empty() ? dependency.found->path
                       : fmt::format("{} ({})", dependency.found->path, fmt::join(facts, ", "));
}

std::vector<Fix> right_copy_fixes(const Load& load, const Dependency& dependency) {
  const Binary* meant = dependency.passed_over;
  const char* variable = variable_of(dependency.route);
  std::vector<Fix> fixes;
  if (variable != nullptr) {
    const fs::path path = dependency.found_at;
    fixes.push_back(
        {fmt::format("Take {} off {}{}",
                     (dependency.route == Route::preload ? path : path.parent_path()).string(),
                     variable, meant ? ", so that " + meant->path + " is loaded" : ""),
         false, fmt::format("unset {}", variable)});
  } else if (meant != nullptr) {
    fixes.push_back({fmt::format("Put the folder of {} first on the search path of {}", meant->path,
                                 load.root->path)});
  }
  if (meant != nullptr && variable != nullptr) return fixes;
  if (!dependency.found->overwritten.empty()) {
    fixes.push_back(reinstall_fix(*dependency.found->overwritten.front()));
  } else if (const std::optional<Fix> install = cuda_library_fix(load, dependency)) {
    fixes.push_back(*install);
  }
  if (fixes.empty())
    fixes.push_back({fmt::format("Install the release of {} that {} was built with",
                                 dependency.name, dependency.needed_by->path)});
  return fixes;
}

std::vector<Fix> torch_fit_fixes(const Binary& extension) {
  const Distribution* owner = extension.owner;
  if (owner == nullptr)
    return {{"Rebuild it against this PyTorch, from a clean build folder", false,
             "pip install --no-build-isolation --no-cache-dir ."}};
  if (owner->name == "torch" || !extension.overwritten.empty()) return {reinstall_fix(*owner)};
  const Requirement* pin = owner->requirement_on("torch");
  const std::optional<Torch>& torch = owner->environment->torch;
  if (!pin || !pin->exact || !torch || minor_release(pin->version) == minor_release(torch->version))
    return {rebuild_package_fix(*owner)};
  return {
      install_fix(fmt::format("Install the release of {} that goes with this PyTorch", owner->name),
                  *owner, {owner->name, pinned(*owner, "torch", torch->version)}),
      install_fix("Or install the PyTorch that it was built for", *owner,
                  {pinned(*owner, "torch", pin->version)})};
}

}  // namespace cuda_doctor::binaries
