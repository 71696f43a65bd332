#pragma once

#include <optional>

#include "binary/packed_archive.h"
#include "util/files.h"

namespace cuda_doctor::binaries {

// Unpacks members of one file on disk, nested archives included, within one allowance.
class Unpacker {
 public:
  explicit Unpacker(std::uint64_t archive_size);

  // The current member, whose first bytes are `start`, in a nameless temporary file. Throws Error.
  ByteSource unpack(ArchiveReader& archive, const ArchiveReader::Entry& entry,
                    const std::string& start);

 private:
  void require_room(std::uint64_t size) const;

  std::uint64_t limit_;
  std::uint64_t used_ = 0;
  std::optional<TempDir> folder_;
};

}  // namespace cuda_doctor::binaries
