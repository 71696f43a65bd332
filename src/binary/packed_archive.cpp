#include "binary/packed_archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>
#include <filesystem>

#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

std::optional<ArchiveReader::Entry> describe_entry(archive_entry* entry) {
  const char* name = archive_entry_pathname(entry);
  ArchiveReader::Entry file{name != nullptr ? name : "(unreadable name)",
                            std::uint64_t(archive_entry_size(entry))};
  if (const char* target = archive_entry_hardlink(entry)) file.link = target;
  if (const char* target = archive_entry_symlink(entry)) {
    file.link = std::filesystem::path(file.name).parent_path() / target;
  }
  if (file.link.empty() && archive_entry_filetype(entry) != AE_IFREG) return std::nullopt;
  return file;
}

}  // namespace

ArchiveReader::ArchiveReader(ByteSource source, FileKind kind)
    : source_(std::move(source)),
      utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr), freelocale),
      archive_(archive_read_new(), archive_read_free) {
  archive* reader = archive_.get();
  if (kind == FileKind::zip) {
    // Going by the directory at the end, as pip and Java do, also notices a cut-off download.
    archive_read_support_format_zip_seekable(reader);
  } else {
    for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                               archive_read_support_filter_xz, archive_read_support_filter_zstd,
                               archive_read_support_format_tar}) {
      support(reader);
    }
    if (kind == FileKind::compressed) archive_read_support_format_raw(reader);
  }
  archive_read_set_callback_data(reader, this);
  archive_read_set_read_callback(reader, [](archive* owner, void* data, const void** block) {
    auto& self = *static_cast<ArchiveReader*>(data);
    try {
      self.block_ = self.source_.read_up_to(self.position_, 64 << 10);
    } catch (const Error& error) {
      archive_set_error(owner, EIO, "%s", error.what());
      return la_ssize_t{ARCHIVE_FATAL};
    }
    self.position_ += std::ssize(self.block_);
    *block = self.block_.data();
    return la_ssize_t{std::ssize(self.block_)};
  });
  archive_read_set_seek_callback(reader, [](archive*, void* data, la_int64_t offset, int whence) {
    auto& self = *static_cast<ArchiveReader*>(data);
    std::uint64_t from = whence == SEEK_END ? self.source_.size() : 0;
    if (whence == SEEK_CUR) from = self.position_;
    if (from + offset > self.source_.size()) return la_int64_t{ARCHIVE_FATAL};
    return self.position_ = la_int64_t(from + offset);
  });
  if (archive_read_open1(reader) != ARCHIVE_OK) {
    if (kind != FileKind::zip) fail();
    throw Error("truncated or corrupt: the directory at the end of the zip archive is missing");
  }
}

std::optional<ArchiveReader::Entry> ArchiveReader::next_file() {
  while (true) {
    archive_entry* entry = nullptr;
    const locale_t previous = uselocale(utf8_.get());
    const int status = archive_read_next_header(archive_.get(), &entry);
    const bool was_read = status == ARCHIVE_OK || status == ARCHIVE_WARN;
    const std::optional<Entry> file = was_read ? describe_entry(entry) : std::nullopt;
    uselocale(previous);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (!was_read) fail();
    if (file) return *file;
  }
}

std::string ArchiveReader::read(std::size_t size) {
  std::string bytes(size, '\0');
  std::size_t done = 0;
  while (done < size) {
    const la_ssize_t count = archive_read_data(archive_.get(), bytes.data() + done, size - done);
    if (count < 0) fail();
    if (count == 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

void ArchiveReader::fail() const {
  const char* cause = archive_error_string(archive_.get());
  throw Error("truncated or corrupt archive: {}",
              trim(cause != nullptr ? cause : "an entry lies outside it"));
}

}  // namespace cuda_doctor::binaries
