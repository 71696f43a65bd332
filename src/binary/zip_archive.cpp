#include "binary/zip_archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <cerrno>

#include "util/text.h"

namespace cuda_doctor::binaries {

ZipReader::ZipReader(ByteSource source)
    : source_(std::move(source)),
      utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr), freelocale),
      archive_(archive_read_new(), archive_read_free) {
  archive* zip = archive_.get();
  // Going by the directory at the end, as pip and Java do, also notices a cut-off download.
  archive_read_support_format_zip_seekable(zip);
  archive_read_set_callback_data(zip, this);
  archive_read_set_read_callback(zip, [](archive* owner, void* data, const void** block) {
    auto& self = *static_cast<ZipReader*>(data);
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
  archive_read_set_seek_callback(zip, [](archive*, void* data, la_int64_t offset, int whence) {
    auto& self = *static_cast<ZipReader*>(data);
    std::uint64_t from = whence == SEEK_END ? self.source_.size() : 0;
    if (whence == SEEK_CUR) from = self.position_;
    if (from + offset > self.source_.size()) return la_int64_t{ARCHIVE_FATAL};
    return self.position_ = la_int64_t(from + offset);
  });
  if (archive_read_open1(zip) != ARCHIVE_OK) {
    throw Error("truncated or corrupt: the directory at the end of the zip archive is missing");
  }
}

std::optional<ZipReader::Entry> ZipReader::next_file() {
  while (true) {
    archive_entry* entry = nullptr;
    const locale_t previous = uselocale(utf8_.get());
    const int status = archive_read_next_header(archive_.get(), &entry);
    const char* name =
        status == ARCHIVE_OK || status == ARCHIVE_WARN ? archive_entry_pathname(entry) : nullptr;
    uselocale(previous);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status < ARCHIVE_WARN) fail();
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    return Entry{name != nullptr ? name : "(unreadable name)",
                 std::uint64_t(archive_entry_size(entry))};
  }
}

std::string ZipReader::read(std::size_t size) {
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

void ZipReader::fail() const {
  const char* cause = archive_error_string(archive_.get());
  throw Error("corrupt zip archive: {}",
              trim(cause != nullptr ? cause : "an entry lies outside it"));
}

}  // namespace cuda_doctor::binaries
