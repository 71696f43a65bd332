#pragma once

#include <cstdint>
#include <cstring>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "util/error.h"

namespace cuda_doctor::binaries {

// The most that is held in memory for one table or one device image.
inline constexpr std::uint64_t kLargestPiece = 1ULL << 30;

// A range of a file or of memory. Files are read piece by piece rather than mapped, which keeps
// resident memory small and survives a file that shrinks. Every access is checked, and throws an
// Error that names `what` was out of range. Copies share the file and may be used by any thread.
class ByteSource {
 public:
  explicit ByteSource(std::string_view memory) : memory_(memory), size_(memory.size()) {}
  static ByteSource open(const std::filesystem::path& path);

  std::uint64_t size() const { return size_; }
  ByteSource slice(std::uint64_t offset, std::uint64_t size, std::string_view what) const;
  std::string read(std::uint64_t offset, std::uint64_t size, std::string_view what) const;
  std::string read_all(std::string_view what) const { return read(0, size_, what); }
  // Fewer than `size` bytes at the end.
  std::string read_up_to(std::uint64_t offset, std::uint64_t size) const;

  template <class T>
  T get(std::uint64_t offset, std::string_view what) const {
    T value;
    slice(offset, sizeof value, what).copy_to(reinterpret_cast<char*>(&value));
    return value;
  }

 private:
  void copy_to(char* destination) const;

  std::shared_ptr<const int> descriptor_;
  std::string_view memory_;
  std::uint64_t start_ = 0;
  std::uint64_t size_ = 0;
};

// The value at `offset`; the caller has checked that it is there.
template <class T>
T load(std::string_view bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

// The string that starts at `offset` of a table of NUL-terminated strings. Throws Error.
std::string_view string_at(std::string_view table, std::uint64_t offset);

// Looks up many strings, and refuses a table whose entries all point at the same long one.
class StringReader {
 public:
  explicit StringReader(std::string_view table)
      : table_(table), budget_(16 * table.size() + (16 << 20)) {}
  std::string_view at(std::uint64_t offset);

 private:
  std::string_view table_;
  std::uint64_t budget_;
};

}  // namespace cuda_doctor::binaries
