#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "exec/inputs.h"
#include "util/json.h"

namespace cuda_doctor {

// What files hold and which files a search meets, looked up once in a run. Thread-safe.
class FileStates {
 public:
  // The clock that the kernel stamps files with, in nanoseconds.
  static std::int64_t now();

  // When the file last changed in any way; unlike its modification time, this cannot be set back.
  static std::int64_t change_time(const std::string& path);

  // Empty for a file that is missing or unreadable.
  std::string content_hash(const std::string& path);

  // Every file that exists of the form folder/name, in order.
  std::vector<std::string> matches(const Search& search);

  // Hashes of large files (compilers) by inode and change time, to carry from run to run.
  void restore_large_files(const Json& saved);
  std::optional<Json> large_files_if_changed();

 private:
  struct Hashed {
    std::string stamp;
    std::string hash;
    bool lasting = false;
  };
  struct NameTree;
  using Listing = std::unordered_map<std::string, bool>;  // whether each name is a folder

  const Listing& listing(const std::string& folder);
  void add_matches(const std::string& folder, const NameTree& names,
                   std::vector<std::string>& found);

  std::mutex mutex_;
  std::unordered_map<std::string, Hashed> hashes_;
  std::unordered_map<std::string, Listing> listings_;
  bool large_files_changed_ = false;
};

}  // namespace cuda_doctor
