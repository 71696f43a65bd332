#include "binary/loader_cache.h"

#include "binary/byte_source.h"

namespace cuda_doctor::binaries {

std::map<std::string, std::vector<std::string>> read_loader_cache(std::string_view bytes) {
  struct CacheEntry {
    std::uint32_t flags, name, path, unused;
    std::uint64_t hardware;
  };
  constexpr std::string_view kMagic = "glibc-ld.so.cache1.1";
  constexpr std::uint64_t kHeaderSize = 48;

  // Before glibc 2.32, a table in an older format comes first.
  const std::size_t start = bytes.find(kMagic);
  if (start == std::string_view::npos) throw Error("not a cache of the glibc loader");
  bytes.remove_prefix(start);
  const ByteSource source(bytes);
  StringReader strings(bytes);
  std::map<std::string, std::vector<std::string>> paths;
  const auto count = source.get<std::uint32_t>(kMagic.size(), "the header");
  for (std::uint64_t index = 0; index < count; ++index) {
    const auto entry = source.get<CacheEntry>(kHeaderSize + index * sizeof(CacheEntry), "an entry");
    paths[std::string(strings.at(entry.name))].emplace_back(strings.at(entry.path));
  }
  return paths;
}

}  // namespace cuda_doctor::binaries
