#include "binary/fatbin.h"

#include <algorithm>

namespace cuda_doctor::binaries {
namespace {

struct ContainerHeader {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_size;
  std::uint64_t entries_size;
};

struct EntryHeader {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t compressed_size;
  std::uint32_t options_offset;
  std::uint16_t minor;
  std::uint16_t major;
  std::uint32_t sm;
  std::uint32_t name_offset;
  std::uint32_t name_size;
  std::uint64_t flags;
  std::uint64_t scrambling;
  std::uint64_t unpacked_size;
};
static_assert(sizeof(ContainerHeader) == 16 && sizeof(EntryHeader) == 64);

constexpr std::uint32_t kContainerMagic = 0xBA55ED50;
constexpr std::uint64_t kFlagLz4 = 0x2000;
constexpr std::uint64_t kFlagZstd = 0x8000;
constexpr std::uint64_t kFlagOneGpu = 0x100000;
constexpr std::uint64_t kFlagFamily = 0x200000;
constexpr std::uint32_t kHighestSm = 999;

ImageKind image_kind(std::uint16_t kind) {
  if (kind == 1) return ImageKind::ptx;
  if (kind == 2) return ImageKind::cubin;
  return kind == 8 ? ImageKind::lto : ImageKind::unknown;
}

FatbinEntry make_entry(ImageKind kind, const EntryHeader& header, const ByteSource& payload) {
  if (kind == ImageKind::unknown) return {.image = {kind}};
  if (header.sm > kHighestSm) throw Error("corrupt: a device image is for sm_{}", header.sm);
  FatbinEntry entry{.image = {kind, {int(header.sm)}}, .payload = payload};
  if ((header.flags & kFlagFamily) != 0) entry.image.arch.suffix = 'f';
  if ((header.flags & kFlagOneGpu) != 0) entry.image.arch.suffix = 'a';
  if (kind == ImageKind::ptx) entry.image.ptx_version = {header.major, header.minor};
  entry.image.bytes = header.header_size + header.padded_size;
  entry.image.uses_zstd = kind != ImageKind::lto && (header.flags & kFlagZstd) != 0;
  entry.unpacked_size = payload.size();
  if (kind != ImageKind::lto && (header.flags & (kFlagLz4 | kFlagZstd)) != 0) {
    entry.codec = (header.flags & kFlagZstd) != 0 ? Codec::zstd : Codec::lz4;
    entry.payload = payload.slice(0, header.compressed_size, "a compressed device image");
    entry.unpacked_size = header.unpacked_size;
  }
  if (entry.unpacked_size > kLargestPiece) {
    throw Error("its {} image unpacks to {} MiB, over the limit of {} MiB", entry.image.name(),
                entry.unpacked_size >> 20, kLargestPiece >> 20);
  }
  return entry;
}

FatbinContainer read_entries(const ByteSource& source) {
  FatbinContainer entries;
  for (std::uint64_t offset = 0; offset < source.size();) {
    const auto header = source.get<EntryHeader>(offset, "the header of a device image");
    if (header.header_size < sizeof header) throw Error("corrupt: a device image has no header");
    const ByteSource payload =
        source.slice(offset + header.header_size, header.padded_size, "a device image");
    entries.push_back(make_entry(image_kind(header.kind), header, payload));
    offset += header.header_size + header.padded_size;
  }
  return entries;
}

std::uint64_t skip_padding(const ByteSource& source, std::uint64_t offset) {
  while (offset < source.size()) {
    const std::string block = source.read_up_to(offset, 512);
    const std::size_t zeros = std::min(block.find_first_not_of('\0'), block.size());
    offset += zeros;
    if (zeros < block.size()) break;
  }
  return offset;
}

void refuse_bomb(const std::vector<FatbinContainer>& containers, std::uint64_t stored) {
  constexpr std::uint64_t kMostGrowth = 200;
  std::uint64_t unpacked = 0;
  for (const FatbinContainer& container : containers) {
    for (const FatbinEntry& entry : container) unpacked += entry.unpacked_size;
  }
  if (unpacked > std::max(kLargestPiece, kMostGrowth * stored)) {
    throw Error("its device code unpacks to {} MiB, over the limit of {} times its size",
                unpacked >> 20, kMostGrowth);
  }
}

}  // namespace

std::vector<FatbinContainer> read_fatbin_headers(const ByteSource& source) {
  std::vector<FatbinContainer> containers;
  for (std::uint64_t offset = skip_padding(source, 0); offset < source.size();) {
    const auto header = source.get<ContainerHeader>(offset, "the header of a fat binary");
    if (header.magic != kContainerMagic || header.header_size < sizeof header) {
      throw Error("corrupt: no fat binary starts at byte {} of its device code", offset);
    }
    offset += header.header_size;
    containers.push_back(read_entries(source.slice(offset, header.entries_size, "a fat binary")));
    offset = skip_padding(source, offset + header.entries_size);
  }
  refuse_bomb(containers, source.size());
  return containers;
}

}  // namespace cuda_doctor::binaries
