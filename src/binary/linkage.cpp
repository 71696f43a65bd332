#include "binary/linkage.h"

#include <algorithm>
#include <functional>

namespace cuda_doctor::binaries {

std::size_t symbol_hash(std::string_view name) {
  return std::hash<std::string_view>()(name);
}

bool Linkage::imports_symbol(std::string_view symbol) const {
  return std::ranges::binary_search(imports, symbol, std::less<>(), &Import::name);
}

bool Linkage::exports_symbol(std::string_view symbol) const {
  return !definitions(symbol, symbol_hash(symbol)).empty();
}

std::span<const Export> Linkage::definitions(std::string_view symbol, std::size_t hash) const {
  auto first = std::ranges::lower_bound(exports, hash, {}, &Export::hash);
  while (first != exports.end() && first->hash == hash && first->name != symbol) ++first;
  auto last = first;
  while (last != exports.end() && last->name == symbol) ++last;
  return {first, last};
}

bool Linkage::satisfies(const Import& import) const {
  constexpr std::uint16_t kOldestVersion = 2;
  int defaults = 0;
  for (const Export& offer : definitions(import.name, import.hash)) {
    if (offer.version >= version_names.size()) return true;
    const std::string& version = version_names[offer.version];
    if (import.version.empty()) {
      // A file from before the library had versions gets the oldest, or else the only default.
      if (offer.version <= kOldestVersion) return true;
      defaults += offer.hidden ? 0 : 1;
    } else if (version == import.version || (version.empty() && !offer.hidden)) {
      return true;
    }
  }
  return defaults == 1;
}

bool Linkage::accepts_version(const std::string& version) const {
  return defined_versions.empty() || std::ranges::count(defined_versions, version) > 0;
}

std::vector<std::string> split_search_path(std::string_view text) {
  std::vector<std::string> folders;
  for (std::size_t start = 0; !text.empty() && start <= text.size();) {
    const std::size_t end = std::min(text.find(':', start), text.size());
    folders.emplace_back(end > start ? text.substr(start, end - start) : ".");
    start = end + 1;
  }
  return folders;
}

}  // namespace cuda_doctor::binaries
