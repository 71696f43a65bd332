#include "binary/container_reader.h"

#include <algorithm>
#include <unordered_map>

#include "binary/cubin.h"
#include "ptx/ptx_kernels.h"

namespace cuda_doctor::binaries {
namespace {

constexpr std::uint64_t kSmallImage = 128 << 10;

// Gives each kernel of a container one number, whichever images hold it.
class ContainerBuilder {
 public:
  void add(DeviceImage image, ImageContent content) {
    for (std::string& name : content.kernels) {
      image.kernels.push_back(numbers_.try_emplace(std::move(name), numbers_.size()).first->second);
    }
    std::ranges::sort(image.kernels);
    image.kernels.erase(std::unique(image.kernels.begin(), image.kernels.end()),
                        image.kernels.end());
    for (const std::string& name : content.idle_kernels)
      image.idle_kernels.push_back(numbers_.at(name));
    std::ranges::sort(image.idle_kernels);
    image.has_code = content.has_code;
    if (image.kind == ImageKind::cubin) cubins_[image.arch] = result_.container.images.size();
    result_.container.images.push_back(std::move(image));
    result_.toolkit = std::max(result_.toolkit, content.toolkit);
  }

  bool add_as_twin_of_cubin(DeviceImage ptx) {
    const auto twin = cubins_.find(ptx.arch);
    if (twin == cubins_.end()) return false;
    const DeviceImage& cubin = result_.container.images[twin->second];
    ptx.kernels = cubin.kernels;
    ptx.idle_kernels = cubin.idle_kernels;
    const ImageContent content{.has_code = cubin.has_code,
                               .toolkit = cuda_for_ptx(ptx.ptx_version)};
    add(std::move(ptx), content);
    return true;
  }

  ContainerContent finish() {
    result_.container.kernels.resize(numbers_.size());
    while (!numbers_.empty()) {
      auto node = numbers_.extract(numbers_.begin());
      result_.container.kernels[node.mapped()].symbol = std::move(node.key());
    }
    return std::move(result_);
  }

 private:
  ContainerContent result_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::map<Arch, std::size_t> cubins_;
};

ImageContent cubin_content(const FatbinEntry& entry, ImageReader& reader, bool whole) {
  if (entry.codec == Codec::none) return read_cubin(entry.payload);
  reader.open(entry);
  std::optional<ImageContent> skimmed = whole ? std::nullopt : skim_cubin(reader);
  return skimmed ? std::move(*skimmed) : read_cubin(ByteSource(reader.whole()));
}

}  // namespace

ContainerContent read_container(const FatbinContainer& entries, ImageReader& reader,
                                bool thorough) {
  ContainerBuilder builder;
  const auto whole = [&](const FatbinEntry& entry) {
    return thorough || entry.unpacked_size <= kSmallImage;
  };
  for (const FatbinEntry& entry : entries) {
    if (entry.image.kind != ImageKind::cubin) continue;
    builder.add(entry.image, cubin_content(entry, reader, whole(entry)));
  }
  for (const FatbinEntry& entry : entries) {
    // LTO-IR is scrambled.
    if (entry.image.kind == ImageKind::lto) builder.add(entry.image, {.has_code = true});
    if (entry.image.kind != ImageKind::ptx) continue;
    if (!whole(entry) && builder.add_as_twin_of_cubin(entry.image)) continue;
    reader.open(entry);
    builder.add(entry.image, read_ptx(reader.whole()));
  }
  return builder.finish();
}

ContainerContent outline_container(const FatbinContainer& entries, ImageReader& reader) {
  constexpr std::uint64_t kMayBeEmpty = 4096;
  const auto is_tiny = [&](const FatbinEntry& entry) { return entry.unpacked_size <= kMayBeEmpty; };
  if (std::ranges::all_of(entries, is_tiny)) return read_container(entries, reader, false);
  ContainerBuilder builder;
  for (const FatbinEntry& entry : entries) {
    if (entry.image.kind != ImageKind::unknown) builder.add(entry.image, {{""}, true});
  }
  return builder.finish();
}

ContainerContent read_bare_image(const ByteSource& source, ImageKind kind) {
  const ImageContent content =
      kind == ImageKind::cubin ? read_cubin(source) : read_ptx(source.read_all("the PTX"));
  ContainerBuilder builder;
  builder.add({kind, content.arch, content.ptx_version, source.size()}, content);
  return builder.finish();
}

}  // namespace cuda_doctor::binaries
