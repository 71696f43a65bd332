#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "binary/fatbin.h"

struct ZSTD_DCtx_s;

namespace cuda_doctor::binaries {

// Unpacks device images, one after the other, no further than it is asked to. Keeps its buffers.
class ImageReader {
 public:
  ImageReader();

  // `entry` must outlive the reading.
  void open(const FatbinEntry& entry);

  // The first `size` bytes, or the whole image if it is shorter; valid until the next call.
  // Throws Error.
  std::string_view first(std::uint64_t size);
  std::string_view whole() { return first(kLargestPiece); }

 private:
  void unpack_zstd(std::size_t size);
  void unpack_lz4(std::size_t size);
  [[noreturn]] void fail(std::string_view cause) const;

  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;
  const FatbinEntry* entry_ = nullptr;
  std::string input_;
  std::size_t input_used_ = 0;
  std::uint64_t payload_read_ = 0;
  std::string output_;
  std::size_t produced_ = 0;
};

}  // namespace cuda_doctor::binaries
