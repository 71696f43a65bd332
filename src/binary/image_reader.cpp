#include "binary/image_reader.h"

#include <lz4.h>
#include <zstd.h>

#include <algorithm>

namespace cuda_doctor::binaries {

ImageReader::ImageReader() : zstd_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!zstd_) throw std::bad_alloc();
}

void ImageReader::open(const FatbinEntry& entry) {
  entry_ = &entry;
  input_.clear();
  input_used_ = payload_read_ = produced_ = 0;
  ZSTD_DCtx_reset(zstd_.get(), ZSTD_reset_session_only);
}

std::string_view ImageReader::first(std::uint64_t size) {
  size = std::min(size, entry_->unpacked_size);
  if (size > produced_) {
    if (entry_->codec == Codec::zstd) unpack_zstd(size);
    if (entry_->codec == Codec::lz4) unpack_lz4(size);
    if (entry_->codec == Codec::none) output_ = entry_->payload.read(0, size, "a device image");
    produced_ = size;
  }
  return std::string_view(output_).substr(0, size);
}

void ImageReader::unpack_zstd(std::size_t size) {
  constexpr std::size_t kInputBlock = 16 << 10;
  constexpr std::size_t kMostPerStep = 4 << 20;  // so that a false size claims no memory
  while (produced_ < size) {
    if (input_used_ == input_.size()) {
      input_ = entry_->payload.read_up_to(payload_read_, kInputBlock);
      payload_read_ += input_.size();
      input_used_ = 0;
    }
    const std::size_t goal = std::min(size, produced_ + kMostPerStep);
    if (output_.size() < goal) output_.resize(goal);
    ZSTD_inBuffer input{input_.data(), input_.size(), input_used_};
    ZSTD_outBuffer output{output_.data(), goal, produced_};
    const std::size_t result = ZSTD_decompressStream(zstd_.get(), &output, &input);
    if (ZSTD_isError(result) != 0) fail(ZSTD_getErrorName(result));
    if (input.pos == input_used_ && output.pos == produced_) fail("it ends early");
    input_used_ = input.pos;
    produced_ = output.pos;
  }
}

// One raw block, which cannot be resumed: each call starts again.
void ImageReader::unpack_lz4(std::size_t size) {
  constexpr std::size_t kBestRatio = 255;
  if (input_.empty()) input_ = entry_->payload.read_all("a device image");
  if (size / kBestRatio > input_.size()) fail("it ends early");
  if (output_.size() < size) output_.resize(size);
  const int count = LZ4_decompress_safe_partial(input_.data(), output_.data(), int(input_.size()),
                                                int(size), int(size));
  if (count != int(size)) fail("bad LZ4 data");
}

void ImageReader::fail(std::string_view cause) const {
  throw Error("corrupt: its {} image does not unpack ({})", entry_->image.name(), cause);
}

}  // namespace cuda_doctor::binaries
