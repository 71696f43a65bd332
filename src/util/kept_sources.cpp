#include "util/kept_sources.h"

#include <map>
#include <mutex>

#include "util/error.h"

namespace cuda_doctor {
namespace {

struct KeptSources {
  std::mutex mutex;
  std::map<fs::path, std::string> texts;
  std::uintmax_t room = 256 << 20;
};

KeptSources& kept_sources() {
  static KeptSources kept;
  return kept;
}

}  // namespace

void keep_source(const fs::path& file) {
  KeptSources& kept = kept_sources();
  const std::lock_guard lock(kept.mutex);
  std::error_code missing;
  const fs::path real = fs::canonical(file, missing);
  if (missing || kept.texts.contains(real)) return;
  try {
    kept.room -= kept.texts.emplace(real, read_file(real, kept.room)).first->second.size();
  } catch (const Error&) {
    // Its findings are then shown without their lines.
  }
}

std::optional<std::string> removed_source(const fs::path& file) {
  KeptSources& kept = kept_sources();
  const std::lock_guard lock(kept.mutex);
  std::error_code ignored;
  if (kept.texts.empty() || fs::exists(file, ignored)) return std::nullopt;
  const auto found = kept.texts.find(fs::weakly_canonical(normal_path(file), ignored));
  return found == kept.texts.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace cuda_doctor
