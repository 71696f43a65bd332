#pragma once

#include <atomic>
#include <functional>
#include <optional>

#include "exec/cache_folder.h"
#include "exec/file_states.h"
#include "exec/inputs.h"
#include "util/files.h"
#include "util/json.h"

namespace cuda_doctor {

// Results that are reused for as long as nothing they were made from changes. Safe to share between
// threads and processes. Trouble with the folder costs time and never a result.
class Cache {
 public:
  // No folder: nothing is read or stored.
  explicit Cache(const std::optional<fs::path>& folder);
  ~Cache();
  Cache(const Cache&) = delete;
  Cache& operator=(const Cache&) = delete;

  static std::optional<fs::path> default_folder();

  // The stored result for `key`, or else what `make` returns; `make` lists what it read.
  // This program's build and the variables that compilers read are part of every key.
  Json remember(const Json& key, const std::function<Json(Inputs&)>& make);

 private:
  std::string state_of(const Inputs& inputs, const std::vector<std::string>& headers);
  bool still_holds(const Json& entry);
  std::optional<Json> describe(Inputs inputs, std::int64_t started);

  std::optional<CacheFolder> folder_;
  std::uintmax_t max_bytes_;
  std::string key_prefix_;
  FileStates files_;
  std::atomic<bool> stored_ = false;
};

}  // namespace cuda_doctor
