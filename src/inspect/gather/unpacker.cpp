#include "inspect/gather/unpacker.h"

#include <algorithm>
#include <fstream>

#include "exec/interrupt.h"

namespace cuda_doctor::binaries {

Unpacker::Unpacker(std::uint64_t archive_size)
    : limit_(std::clamp<std::uint64_t>(100 * archive_size, 256ULL << 20, 32ULL << 30)) {}

void Unpacker::require_room(std::uint64_t size) const {
  if (size > limit_ - used_) {
    throw Error("it unpacks past the limit of {} MiB for an archive of this size", limit_ >> 20);
  }
}

ByteSource Unpacker::unpack(ArchiveReader& archive, const ArchiveReader::Entry& entry,
                            const std::string& start) {
  require_room(entry.size);
  if (!folder_) folder_.emplace();
  // The member's own name never reaches the file system.
  const fs::path path = *folder_ / "member";
  std::ofstream file(path, std::ios::binary);
  const std::size_t block_size =
      entry.size == 0 ? 1 << 16 : std::min<std::uint64_t>(entry.size + 4096, 1 << 20);
  for (std::string block = start; !block.empty() && file; block = archive.read(block_size)) {
    throw_if_interrupted();
    require_room(block.size());
    used_ += block.size();
    file << block;
  }
  file.close();
  if (!file) throw Error("no room to unpack it in {}", folder_->path().parent_path().string());
  ByteSource content = ByteSource::open(path);
  fs::remove(path);
  return content;
}

}  // namespace cuda_doctor::binaries
