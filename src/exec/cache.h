#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "exec/inputs.h"
#include "util/files.h"
#include "util/json.h"

namespace cuda_doctor {

class FileStates;

// Results that are reused for as long as nothing they were made from changes. Safe to share between
// threads and processes. Trouble with the folder costs time and never a result.
class Cache {
 public:
  // No folder: nothing is read or stored.
  explicit Cache(std::optional<fs::path> folder);
  ~Cache();

  static std::optional<fs::path> default_folder();

  // The stored result for `key`, or else what `make` returns; `make` lists what it read.
  // This program's build and the variables that compilers read are part of every key.
  Json remember(const Json& key, const std::function<Json(Inputs&)>& make);

 private:
  std::optional<fs::path> folder_;
};

}  // namespace cuda_doctor
