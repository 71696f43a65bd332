#include "exec/cache.h"

namespace cuda_doctor {

void Inputs::add(const Inputs& other) {
  files.insert(other.files.begin(), other.files.end());
  repeatable = repeatable && other.repeatable;
}

Cache::Cache(std::optional<fs::path> folder) : folder_(std::move(folder)) {}
Cache::~Cache() = default;

std::optional<fs::path> Cache::default_folder() {
  return std::nullopt;
}

Json Cache::remember(const Json& /*key*/, const std::function<Json(Inputs&)>& make) {
  Inputs inputs;
  return make(inputs);
}

}  // namespace cuda_doctor
