#include "project/shard_paths.h"

#include <fmt/ranges.h>
#include <re2/re2.h>

#include <set>

#include "util/hash.h"
#include "util/matches.h"

namespace cuda_doctor {

PortablePaths::PortablePaths(const std::vector<DatabaseEntry>& entries) {
  std::set<std::string> seen;
  for (const DatabaseEntry& entry : entries) {
    const fs::path directory = entry.command.directory;
    add_folder(directory);
    add_folder(real(entry.command.file).parent_path());
    // Its response files have been expanded, unless one is missing.
    if (!entry.problem.empty()) continue;
    const Invocation invocation = Invocation::of(entry.command, entry.dialect());
    for (const std::string& name : invocation.values_of(kHeaderFolder)) {
      const fs::path& folder = real(directory / name);
      add_folder(folder);
      if (seen.insert(folder).second) header_folders_.push_back(folder);
    }
    for (const std::string& name : invocation.values_of(kForcedFile)) {
      const fs::path& file = real(directory / name);
      add_folder(file.parent_path());
      if (seen.insert(file).second) forced_files_.push_back(file);
    }
  }
  if (!entries.empty()) first_source_folder_ = real(entries.front().command.file).parent_path();
}

std::string PortablePaths::key_of(const fs::path& path) {
  constexpr std::size_t kLength = 16;
  std::optional<std::string> name = name_in_project(path);
  if (!name) {
    // The compiler's own headers lie anywhere, and `#include "../x.h"` stays near the sources.
    const std::string whole = real(path);
    const std::size_t include = whole.rfind("/include/");
    name = include != std::string::npos
               ? whole.substr(include)
               : real(path).lexically_relative(first_source_folder_).string();
  }
  return hash_of(*name).substr(0, kLength);
}

std::string PortablePaths::without_paths(std::string_view argument, const fs::path& directory) {
  static const RE2 kPath(R"((?:^(?:-[A-Za-z]+)?|[=,:"'@ ](?:-[A-Za-z]+)?))"
                         R"(((?:\.\.)?/(?:[^,:="' ]| [^-])*))",
                         RE2::Latin1);
  std::string result;
  const char* copied = argument.begin();
  for_each_match(argument, kPath, [&](std::string_view /*whole*/, std::string_view path) {
    result.append(copied, path.begin()).append(name_in_project(directory / path).value_or("?"));
    copied = path.end();
  });
  return result.append(copied, argument.end());
}

const fs::path& PortablePaths::real(const fs::path& path) {
  const auto [known, is_new] = real_paths_.try_emplace(path);
  if (is_new) {
    std::error_code error;
    const fs::path resolved = fs::weakly_canonical(path, error);
    known->second = ((error ? path.lexically_normal() : resolved) / "").parent_path();
  }
  return known->second;
}

void PortablePaths::add_folder(const fs::path& folder) {
  numbers_.try_emplace(real(folder), numbers_.size());
}

std::optional<std::string> PortablePaths::name_in_project(const fs::path& path) {
  const std::string whole = real(path);
  for (std::size_t end = whole.size(); end > 0 && end != std::string::npos;
       end = whole.rfind('/', end - 1)) {
    const auto folder = numbers_.find(whole.substr(0, end));
    if (folder != numbers_.end()) return fmt::format("{}{}", folder->second, whole.substr(end));
  }
  return std::nullopt;
}

}  // namespace cuda_doctor
