#include "exec/file_states.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <xxhash.h>

#include <array>
#include <ctime>
#include <fstream>
#include <memory>

#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;
constexpr off_t kLargeFile = 4 << 20;

std::int64_t nanoseconds(const timespec& time) {
  return time.tv_sec * kSecond + time.tv_nsec;
}

std::string hash_of_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return "";
  const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state(XXH3_createState(),
                                                                              XXH3_freeState);
  XXH3_128bits_reset(state.get());
  std::array<char, 1 << 16> block;
  while (file.read(block.data(), block.size()).gcount() > 0) {
    XXH3_128bits_update(state.get(), block.data(), file.gcount());
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(state.get());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

struct FileStates::NameTree {
  std::map<std::string, NameTree> children;
};

std::int64_t FileStates::now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME_COARSE, &time);
  return nanoseconds(time);
}

std::int64_t FileStates::change_time(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return 0;
  const std::int64_t own = nanoseconds(status.st_ctim);
  const bool leads_on = S_ISLNK(status.st_mode) && stat(path.c_str(), &status) == 0;
  return leads_on ? std::max(own, nanoseconds(status.st_ctim)) : own;
}

std::string FileStates::content_hash(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "";
  const std::int64_t changed = nanoseconds(status.st_ctim);
  const std::string stamp = fmt::format("{} {} {} {} {}", status.st_dev, status.st_ino,
                                        status.st_size, nanoseconds(status.st_mtim), changed);
  {
    const std::lock_guard lock(mutex_);
    const auto known = hashes_.find(path);
    if (known != hashes_.end() && known->second.stamp == stamp) return known->second.hash;
  }
  // Some file systems count in seconds: a young file can change again under the same stamp.
  const bool settled = changed < now() - 2 * kSecond;
  std::string hash = hash_of_file(path);
  if (settled) {
    const std::lock_guard lock(mutex_);
    hashes_[path] = {stamp, hash, status.st_size >= kLargeFile};
    large_files_changed_ = large_files_changed_ || status.st_size >= kLargeFile;
  }
  return hash;
}

const FileStates::Listing& FileStates::listing(const std::string& folder) {
  const auto [known, is_new] = listings_.try_emplace(folder);
  if (is_new) {
    std::error_code error;
    for (fs::directory_iterator entry(folder + "/", error), end; !error && entry != end;
         entry.increment(error)) {
      // A compiler passes over a link that leads nowhere, and over a folder of a header's name.
      std::error_code ignored;
      if (entry->is_symlink(ignored) && !entry->exists(ignored)) continue;
      known->second[entry->path().filename()] = entry->is_directory(ignored);
    }
    if (!error) known->second.insert({{".", true}, {"..", true}});
  }
  return known->second;
}

void FileStates::add_matches(const std::string& folder, const NameTree& names,
                             std::vector<std::string>& found) {
  const Listing& present = listing(folder);
  if (present.empty()) return;
  for (const auto& [name, below] : names.children) {
    const auto entry = present.find(name);
    if (entry == present.end()) continue;
    const std::string path = fmt::format("{}/{}", folder, name);
    if (!entry->second) {
      found.push_back(path);
    } else if (!below.children.empty()) {
      add_matches(path, below, found);
    }
  }
}

std::vector<std::string> FileStates::matches(const Search& search) {
  NameTree names;
  for (const std::string& name : search.names) {
    NameTree* node = &names;
    for (const std::string& part : split(name, '/')) node = &node->children[part];
  }
  std::vector<std::string> found;
  const std::lock_guard lock(mutex_);
  for (const std::string& folder : search.folders) add_matches(folder, names, found);
  return found;
}

void FileStates::restore_large_files(const Json& saved) {
  const std::lock_guard lock(mutex_);
  for (const Json& file : saved) hashes_[file.at(0)] = {file.at(1), file.at(2), true};
}

std::optional<Json> FileStates::large_files_if_changed() {
  const std::lock_guard lock(mutex_);
  if (!large_files_changed_) return std::nullopt;
  Json saved = Json::array();
  for (const auto& [path, file] : hashes_) {
    if (file.lasting && change_time(path) != 0) saved.push_back({path, file.stamp, file.hash});
  }
  return saved;
}

}  // namespace cuda_doctor
