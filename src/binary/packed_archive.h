#pragma once

#include <clocale>
#include <memory>
#include <optional>
#include <string>

#include "binary/byte_source.h"
#include "binary/file_kind.h"

struct archive;

namespace cuda_doctor::binaries {

// Reads the files of a zip or tar archive in turn, or the one that a compressed file holds.
// Everything throws Error on a corrupt one.
class ArchiveReader {
 public:
  struct Entry {
    std::string name;
    std::uint64_t size = 0;  // as the archive claims
    std::string link;        // the member that a link leads to
  };

  ArchiveReader(ByteSource source, FileKind kind);
  ArchiveReader(const ArchiveReader&) = delete;
  ArchiveReader& operator=(const ArchiveReader&) = delete;

  std::optional<Entry> next_file();
  // The next bytes of that file; fewer than `size` only at its end.
  std::string read(std::size_t size);

 private:
  [[noreturn]] void fail() const;

  ByteSource source_;
  std::int64_t position_ = 0;
  std::string block_;
  // libarchive converts names to the thread's locale, and loses those that it cannot.
  std::unique_ptr<std::remove_pointer_t<locale_t>, void (*)(locale_t)> utf8_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace cuda_doctor::binaries
