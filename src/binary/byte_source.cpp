#include "binary/byte_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

namespace cuda_doctor::binaries {

ByteSource ByteSource::open(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a named pipe waits for a writer.
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) throw Error("{}", std::generic_category().message(errno));
  ByteSource source{std::string_view()};
  source.descriptor_.reset(new int(descriptor), [](const int* owned) {
    close(*owned);
    delete owned;
  });
  struct stat status {};
  if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) {
    throw Error("not a regular file");
  }
  source.size_ = status.st_size;
  return source;
}

ByteSource ByteSource::slice(std::uint64_t offset, std::uint64_t size,
                             std::string_view what) const {
  if (offset > size_ || size > size_ - offset) {
    throw Error("truncated or corrupt: {} ({} bytes at {}) does not fit in {} bytes", what, size,
                offset, size_);
  }
  ByteSource part = *this;
  part.start_ += offset;
  part.size_ = size;
  return part;
}

std::string ByteSource::read(std::uint64_t offset, std::uint64_t size,
                             std::string_view what) const {
  const ByteSource part = slice(offset, size, what);
  if (size > kLargestPiece)
    throw Error("{} is over the limit of {} GiB", what, kLargestPiece >> 30);
  std::string bytes(size, '\0');
  part.copy_to(bytes.data());
  return bytes;
}

std::string ByteSource::read_up_to(std::uint64_t offset, std::uint64_t size) const {
  return offset < size_ ? read(offset, std::min(size, size_ - offset), "a block") : "";
}

void ByteSource::copy_to(char* destination) const {
  if (!descriptor_) {
    memory_.copy(destination, size_, start_);
    return;
  }
  for (std::uint64_t done = 0; done < size_;) {
    const ssize_t count =
        pread(*descriptor_, destination + done, size_ - done, off_t(start_ + done));
    if (count < 0) throw Error("{}", std::generic_category().message(errno));
    if (count == 0) throw Error("the file shrank while it was read");
    done += count;
  }
}

std::string_view string_at(std::string_view table, std::uint64_t offset) {
  const std::size_t end = table.find('\0', offset);
  if (end == std::string_view::npos) throw Error("corrupt: a name lies outside its string table");
  return table.substr(offset, end - offset);
}

std::string_view StringReader::at(std::uint64_t offset) {
  const std::string_view text = string_at(table_, offset);
  if (text.size() > budget_) throw Error("corrupt: names are far longer than their string table");
  budget_ -= text.size();
  return text;
}

}  // namespace cuda_doctor::binaries
