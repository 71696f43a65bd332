#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "util/files.h"
#include "util/json.h"

namespace cuda_doctor {

// Checksummed entries, each replaced in one step. Nothing here throws: an entry that is damaged,
// or cannot be written, is one that is absent.
class CacheFolder {
 public:
  explicit CacheFolder(const fs::path& root) : folder_(root / "entries-1") {}

  std::optional<Json> load(const std::string& name) const;
  void store(const std::string& name, const Json& entry) const;

  // Removes the entries that have gone unused longest, until the rest fits.
  void trim(std::uintmax_t max_bytes) const;

 private:
  fs::path folder_;
};

}  // namespace cuda_doctor
