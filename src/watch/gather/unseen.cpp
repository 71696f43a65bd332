#include "watch/gather/unseen.h"

#include <algorithm>

#include "watch/gather/elf_traits.h"
#include "watch/rules/commands.h"

namespace cuda_doctor::watch {
namespace {

constexpr int kMostFilesSearched = 100'000;

bool lies_in(const std::string& path, const std::string& folder) {
  return path.starts_with(folder) && path[folder.size()] == '/';
}

// A library that was installed or downloaded is not the build's to compile.
bool belongs_to_build(const fs::path& input, const WholeBuild& whole,
                      const std::set<std::string>& roots) {
  const auto holds_it = [&](const std::string& root) { return lies_in(input, root); };
  const bool is_in_tree = std::ranges::any_of(roots, holds_it);
  if (input.extension() == ".o" || input.extension() == ".obj")
    return is_in_tree || !(lies_in(input, "/usr") || lies_in(input, "/opt")) ||
           holds_device_code(input);
  if (whole.output_folders.contains(input.parent_path())) return true;
  const bool is_installed =
      std::ranges::count(input, "site-packages") + std::ranges::count(input, "targets") > 0;
  return is_in_tree && !is_installed && holds_device_code(input);
}

bool is_own_build(const fs::path& folder) {
  std::error_code ignored;
  return fs::exists(folder / "CMakeCache.txt", ignored) ||
         fs::exists(folder / "build.ninja", ignored);
}

// nvcc --keep leaves the objects of its own steps.
bool is_kept_step(const fs::path& object) {
  std::error_code ignored;
  return object.string().ends_with("dlink.o") ||
         fs::exists(fs::path(object).replace_extension(".module_id"), ignored);
}

// With `since` 0 old ones count too, but not those of another build folder within this one.
void add_cuda_objects(const fs::path& root, std::int64_t since, std::set<std::string>& objects) {
  std::error_code error;
  fs::recursive_directory_iterator entry(root, fs::directory_options::skip_permission_denied,
                                         error);
  for (int count = 0; !error && entry != fs::end(entry) && count < kMostFilesSearched;
       entry.increment(error), ++count) {
    const fs::path& path = entry->path();
    if (std::error_code ignored; entry->is_directory(ignored)) {
      if (path.filename().string().starts_with('.') || is_configuration_test(path) ||
          (since == 0 && is_own_build(path)))
        entry.disable_recursion_pending();
    } else if (path.extension() == ".o" && FileStates::change_time(path) >= since &&
               !is_kept_step(path) && holds_device_code(path)) {
      objects.insert(path);
    }
  }
}

}  // namespace

std::vector<NotChecked> unseen_files(const WholeBuild& whole,
                                     const std::set<std::string>& build_folders,
                                     std::int64_t started, Ledger& ledger) {
  std::set<std::string> unseen;
  add_cuda_objects(fs::current_path(), started + 1, unseen);
  for (const std::string& folder : build_folders) add_cuda_objects(folder, 0, unseen);
  std::erase_if(unseen, [&](const std::string& path) { return ledger.knows(path); });
  std::set<std::string> roots = build_folders;
  roots.insert(fs::current_path());
  for (const std::string& input : whole.unknown_inputs) {
    if (belongs_to_build(input, whole, roots)) unseen.insert(input);
  }

  std::vector<NotChecked> gaps;
  gaps.reserve(unseen.size());
  for (const std::string& path : unseen) {
    gaps.push_back(
        {display_path(path),
         FileStates::change_time(path) > started
             ? "it was made out of sight, as by a daemon, in a container or on another machine"
             : "it was never seen being built; build it again under `cuda-doctor build`"});
  }
  for (const std::string& source : whole.replaced) {
    gaps.push_back({display_path(source),
                    "it was last compiled out of sight; build it again under `cuda-doctor build`"});
  }
  return gaps;
}

}  // namespace cuda_doctor::watch
