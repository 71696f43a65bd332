#include "compile/ownership.h"

namespace cuda_doctor {

void SourcePaths::add_search_folder(const fs::path& folder, bool by_command) {
  // A file by which each part of the toolkit shows, also where a project keeps a copy of it.
  static const std::map<std::string, std::string> kCcclParts = {
      {"thrust", "version.h"}, {"cub", "version.cuh"}, {"cuda", "std/version"}, {"nv", "target"}};
  const fs::path place = real(folder);
  std::error_code ignored;
  const bool is_toolkits = fs::exists(place / "crt/host_defines.h", ignored);
  // What is installed by hand goes to /usr/local/include, where compilers look by themselves.
  const bool is_own = !is_toolkits && (by_command || place == "/usr/local/include");
  if (!folder_is_own_.try_emplace(place, is_own).second) return;
  for (const auto& [part, sign] : kCcclParts) {
    if (fs::exists(place / part / sign, ignored)) folder_is_own_[real(place / part)] = false;
  }
}

const std::string& SourcePaths::real(const std::string& spelled) {
  const auto [known, is_new] = real_.try_emplace(spelled);
  std::error_code ignored;
  if (is_new && !spelled.empty())
    known->second = fs::weakly_canonical(directory_ / spelled, ignored);
  return known->second;
}

bool SourcePaths::is_own(const std::string& spelled) {
  if (spelled.empty() || spelled.starts_with('<')) return false;
  const std::string& file = real(spelled);
  for (std::size_t slash = file.rfind('/'); slash != 0 && slash != std::string::npos;
       slash = file.rfind('/', slash - 1)) {
    const auto folder = folder_is_own_.find(file.substr(0, slash));
    if (folder != folder_is_own_.end()) return folder->second;
  }
  return true;
}

std::function<std::optional<std::string>(const std::string&)> SourcePaths::own_file_finder() {
  return [this](const std::string& spelled) {
    return is_own(spelled) ? std::optional(real(spelled)) : std::nullopt;
  };
}

void SourcePaths::mark_own(TypeGraph& graph) {
  for (Record& record : graph) record.in_own_file = is_own(record.location.file);
}

}  // namespace cuda_doctor
