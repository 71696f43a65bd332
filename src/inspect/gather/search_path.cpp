#include "inspect/gather/search_path.h"

#include <re2/re2.h>
#include <sys/utsname.h>

#include <algorithm>

#include "binary/loader_cache.h"
#include "inspect/gather/python_metadata.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

// The folders of glibc-hwcaps that this processor can use, best first.
std::vector<std::string> processor_levels() {
  std::vector<std::string> levels;
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
    levels.emplace_back("x86-64-v4");
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    levels.emplace_back("x86-64-v3");
  if (__builtin_cpu_supports("sse4.2")) levels.emplace_back("x86-64-v2");
#endif
  return levels;
}

// What $LIB stands for: Debian's, Fedora's or Arch's choice.
std::string system_lib_folder(const std::string& machine) {
  std::error_code ignored;
  std::string multiarch = fmt::format("lib/{}-linux-gnu", machine);
  if (fs::exists("/usr/" + multiarch + "/libc.so.6", ignored) ||
      fs::exists("/" + multiarch + "/libc.so.6", ignored))
    return multiarch;
  return fs::is_directory(fs::symlink_status("/usr/lib64", ignored)) ? "lib64" : "lib";
}

}  // namespace

std::string this_machine() {
  utsname system{};
  uname(&system);
  return system.machine;
}

SearchPath::SearchPath()
    : library_path(
          split_search_path(replace_all(environment_variable("LD_LIBRARY_PATH"), ";", ":"))),
      machine_(this_machine()),
      lib_(system_lib_folder(machine_)),
      default_folders_({"/" + lib_, "/usr/" + lib_}) {
  if (contains(lib_, "/")) default_folders_.insert(default_folders_.end(), {"/lib", "/usr/lib"});
  std::string listed =
      environment_variable("LD_PRELOAD") + " " + text_or_nothing("/etc/ld.so.preload");
  std::ranges::replace_if(
      listed, [](char c) { return c == ':' || c == '\n' || c == '\t'; }, ' ');
  preloads = split(listed, ' ');
  try {
    cache_ = read_loader_cache(read_file("/etc/ld.so.cache"));
  } catch (const Error&) {
    // The loader too goes on to its default folders.
  }
}

std::string SearchPath::expand(const std::string& entry, const std::string& origin) const {
  static const RE2 kToken(R"(\$(?:\{(ORIGIN|LIB|PLATFORM)\}|(ORIGIN|LIB|PLATFORM)\b))",
                          RE2::Latin1);
  std::string expanded;
  re2::StringPiece rest(entry);
  for (std::size_t at = 0; (at = rest.find('$')) != re2::StringPiece::npos;) {
    expanded.append(rest.data(), at);
    rest.remove_prefix(at);
    std::string braced;
    std::string bare;
    if (!RE2::Consume(&rest, kToken, &braced, &bare)) {
      expanded += '$';
      rest.remove_prefix(1);
      continue;
    }
    const std::string& token = braced.empty() ? bare : braced;
    expanded += token == "ORIGIN" ? origin : token == "LIB" ? lib_ : machine_;
  }
  return expanded.append(rest.data(), rest.size());
}

std::vector<std::string> SearchPath::in_folder(const std::string& folder, const std::string& name) {
  static const std::vector<std::string> kLevels = processor_levels();
  const auto [tuned, is_new] = has_tuned_folders_.try_emplace(folder);
  std::error_code ignored;
  if (is_new) tuned->second = fs::is_directory(folder + "/glibc-hwcaps", ignored);
  std::vector<std::string> paths;
  for (const std::string& level : kLevels) {
    if (tuned->second) paths.push_back(fmt::format("{}/glibc-hwcaps/{}/{}", folder, level, name));
  }
  paths.push_back(fmt::format("{}/{}", folder, name));
  return paths;
}

std::vector<std::string> SearchPath::on_system(const std::string& name, bool with_default_folders) {
  std::vector<std::string> paths;
  if (const auto cached = cache_.find(name); cached != cache_.end()) paths = cached->second;
  for (const std::string& folder : default_folders_) {
    if (!with_default_folders) {
      std::erase_if(paths, [&](const std::string& path) { return path.starts_with(folder + "/"); });
      continue;
    }
    for (std::string& path : in_folder(folder, name)) paths.push_back(std::move(path));
  }
  return paths;
}

}  // namespace cuda_doctor::binaries
