#include "exec/cache_folder.h"

#include <zstd.h>

#include <algorithm>
#include <vector>

#include "util/hash.h"

namespace cuda_doctor {
namespace {

constexpr std::size_t kChecksumLength = 32;

}  // namespace

std::optional<Json> CacheFolder::load(const std::string& name) const {
  try {
    const std::string bytes = read_file(folder_ / name);
    const std::string_view packed = std::string_view(bytes).substr(kChecksumLength);
    if (!bytes.starts_with(hash_of(packed))) return std::nullopt;
    std::string encoded(ZSTD_getFrameContentSize(packed.data(), packed.size()), '\0');
    ZSTD_decompress(encoded.data(), encoded.size(), packed.data(), packed.size());
    std::error_code read_only;
    fs::last_write_time(folder_ / name, fs::file_time_type::clock::now(), read_only);
    return Json::from_msgpack(encoded);
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

void CacheFolder::store(const std::string& name, const Json& entry) const {
  try {
    // MessagePack, unlike JSON, keeps paths that are not UTF-8.
    const std::vector<std::uint8_t> encoded = Json::to_msgpack(entry);
    std::string packed(ZSTD_compressBound(encoded.size()), '\0');
    packed.resize(ZSTD_compress(packed.data(), packed.size(), encoded.data(), encoded.size(), 1));
    fs::create_directories(folder_);
    write_file_atomically(folder_ / name, hash_of(packed) + packed);
  } catch (const std::exception&) {
    return;
  }
}

void CacheFolder::trim(std::uintmax_t max_bytes) const {
  std::vector<std::tuple<fs::file_time_type, std::uintmax_t, fs::path>> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code gone;
    const std::uintmax_t size = entry->file_size(gone);
    if (!gone) entries.emplace_back(entry->last_write_time(gone), size, entry->path());
  }
  std::ranges::sort(entries, std::greater());
  std::uintmax_t kept = 0;
  for (const auto& [used, size, path] : entries) {
    kept += size;
    if (kept > max_bytes) fs::remove(path, error);
  }
}

}  // namespace cuda_doctor
