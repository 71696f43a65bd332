#include "project/shard_sources.h"

#include <algorithm>
#include <set>

#include "util/error.h"
#include "util/hash.h"
#include "util/matches.h"

namespace cuda_doctor {
namespace {

bool is_below(const fs::path& file, const fs::path& folder) {
  const fs::path relative = file.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

// Without what differs between two checkouts of one commit: line ends, and the paths, dates and
// host names that a build writes into the files that it generates.
std::string comparable_text(std::string text, bool generated) {
  static const RE2 kOfCheckout(R"(^\xEF\xBB\xBF|\r|"/[^"\n]*")", RE2::Latin1);
  static const RE2 kProse(R"((#\s*include[^\n]*)|"(?:[^"\\\n]|\\.)*"|//[^\n]*|(?s:/\*.*?\*/))",
                          RE2::Latin1);
  RE2::GlobalReplace(&text, kOfCheckout, "");
  if (generated) RE2::GlobalReplace(&text, kProse, "\\1");
  return text;
}

class SourceHasher {
 public:
  SourceHasher(const std::vector<DatabaseEntry>& entries, const PortablePaths& paths)
      : header_folders_(paths.header_folders()) {
    for (const DatabaseEntry& entry : entries) {
      std::error_code ignored;
      const fs::path directory = fs::canonical(entry.command.directory, ignored);
      const fs::path file = fs::canonical(entry.command.file, ignored);
      if (!file.empty() && !is_below(file, directory)) build_folders_.insert(directory);
      add(file);
    }
  }

  void add(const fs::path& path) {
    std::error_code ignored;
    if (!fs::is_regular_file(path, ignored)) return;
    const fs::path file = fs::canonical(path, ignored);
    if (hashes_.try_emplace(file).second) pending_.push_back(file);
  }

  std::map<std::string, std::string> finish() {
    while (!pending_.empty()) {
      const fs::path file = std::move(pending_.back());
      pending_.pop_back();
      try {
        hash_and_follow(file);
      } catch (const Error&) {
        hashes_.erase(file);  // the shard that compiles it reports that it cannot be read
      }
    }
    return std::move(hashes_);
  }

 private:
  void hash_and_follow(const fs::path& file) {
    constexpr std::size_t kHashLength = 16;
    static const RE2 kInclude(R"(#[ \t]*include(?:_next)?[ \t]*[<"]([^>"\n]+))", RE2::Latin1);
    const std::string text = read_file(file);
    const bool generated = std::ranges::any_of(
        build_folders_, [&](const fs::path& folder) { return is_below(file, folder); });
    hashes_[file] = hash_of(comparable_text(text, generated)).substr(0, kHashLength);
    for_each_match(text, kInclude, [&](std::string_view /*whole*/, std::string_view name) {
      add(file.parent_path() / name);
      if (!searched_names_.emplace(name).second) return;
      for (const fs::path& folder : header_folders_) add(folder / name);
    });
  }

  const std::vector<fs::path>& header_folders_;
  std::set<fs::path> build_folders_;
  std::set<std::string> searched_names_;
  std::vector<fs::path> pending_;
  std::map<std::string, std::string> hashes_;
};

}  // namespace

std::map<std::string, std::string> hash_sources(const std::vector<DatabaseEntry>& entries,
                                                const PortablePaths& paths,
                                                const std::vector<std::string>& also_read) {
  SourceHasher hasher(entries, paths);
  for (const fs::path& file : paths.forced_files()) hasher.add(file);
  for (const std::string& file : also_read) hasher.add(file);
  return hasher.finish();
}

}  // namespace cuda_doctor
