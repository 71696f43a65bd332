#include "inspect/gather/device_code.h"

#include <re2/re2.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <set>

#include "binary/call_sites.h"
#include "binary/container_reader.h"
#include "binary/cubin.h"
#include "exec/interrupt.h"
#include "exec/jobs.h"

namespace cuda_doctor::binaries {
namespace {

// The runtime's version is wanted even when every cubin was only skimmed.
std::optional<Release> toolkit_of_smallest_cubin(const std::vector<FatbinContainer>& containers) {
  const FatbinEntry* smallest = nullptr;
  for (const FatbinContainer& container : containers) {
    for (const FatbinEntry& entry : container) {
      if (entry.image.kind != ImageKind::cubin) continue;
      if (!smallest || entry.unpacked_size < smallest->unpacked_size) smallest = &entry;
    }
  }
  if (smallest == nullptr) return std::nullopt;
  ImageReader reader;
  reader.open(*smallest);
  return read_cubin(ByteSource(reader.whole())).toolkit;
}

std::multimap<std::string_view, Kernel*> kernels_that_some_image_lacks(Module& module) {
  std::multimap<std::string_view, Kernel*> uneven;
  for (Container& container : module.containers) {
    std::vector<std::size_t> holders(container.kernels.size());
    std::size_t readable = 0;
    for (const DeviceImage& image : container.images) {
      readable += image.kind != ImageKind::lto ? 1 : 0;
      for (const std::uint32_t index : image.kernels) ++holders[index];
    }
    for (std::size_t index = 0; index < holders.size(); ++index) {
      Kernel& kernel = container.kernels[index];
      if (holders[index] < readable) uneven.emplace(kernel.symbol, &kernel);
    }
  }
  return uneven;
}

template <class Visit>
void for_each_string(const ByteSource& data, const Visit& visit) {
  constexpr std::size_t kBlock = 1 << 20;
  for (std::uint64_t offset = 0; offset < data.size();) {
    const std::string block = data.read_up_to(offset, kBlock);
    std::size_t start = 0;
    for (std::size_t end; (end = block.find('\0', start)) != std::string::npos; start = end + 1) {
      if (end > start) visit(std::string_view(block).substr(start, end - start));
    }
    offset += start > 0 ? start : block.size();
  }
}

}  // namespace

void add_device_code(const ByteSource& fatbins, bool relocatable, Depth depth, Module& module) {
  constexpr std::uint64_t kWorthThreads = 4 << 20;
  constexpr unsigned kMostThreads = 4;  // each holds a decompressor's window
  const std::vector<FatbinContainer> headers = read_fatbin_headers(fatbins);
  std::vector<ContainerContent> contents(headers.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&](std::size_t /*worker*/) {
    ImageReader reader;
    for (std::size_t index = next++; index < headers.size(); index = next++) {
      throw_if_interrupted();
      contents[index] = depth == Depth::outline
                            ? outline_container(headers[index], reader)
                            : read_container(headers[index], reader, depth == Depth::thorough);
    }
  };
  const unsigned threads = std::min(available_cores(), kMostThreads);
  fatbins.size() < kWorthThreads || depth == Depth::outline ? work(0)
                                                            : run_jobs(threads, threads, "", work);

  for (ContainerContent& content : contents) {
    content.container.relocatable = relocatable;
    module.containers.push_back(std::move(content.container));
    module.toolkit = std::max(module.toolkit, content.toolkit);
  }
  for (const FatbinContainer& entries : headers) {
    for (const FatbinEntry& entry : entries)
      module.unknown_images += entry.image.kind == ImageKind::unknown ? 1 : 0;
  }
  if (!module.toolkit) module.toolkit = toolkit_of_smallest_cubin(headers);
}

void mark_unregistered_kernels(const ElfFile& elf, Module& module) {
  const auto uneven = kernels_that_some_image_lacks(module);
  if (uneven.empty()) return;
  // A linker may keep a plain name as the tail of another string; those stay registered.
  for (const auto& [name, kernel] : uneven) kernel->registered = !name.starts_with("_Z");
  for (const ElfSection& section : elf.sections()) {
    if (!section.name.starts_with(".rodata") && !section.name.starts_with(".lrodata")) continue;
    for_each_string(elf.content(section), [&](std::string_view text) {
      // Other constants may run into the name.
      const std::size_t start = text.find("_Z");
      if (start == std::string_view::npos) return;
      const auto [first, last] = uneven.equal_range(text.substr(start));
      for (auto each = first; each != last; ++each) each->second->registered = true;
    });
  }
}

void mark_interposable_kernels(const ElfFile& elf, const SymbolTable& dynamic, Module& module) {
  if (module.kind != ModuleKind::shared_library || elf.header().e_machine != EM_X86_64) return;
  std::set<std::string_view> exported;
  for (const Container& container : module.containers) {
    for (const Kernel& kernel : container.kernels) {
      if (module.exports_symbol(kernel.symbol)) exported.insert(kernel.symbol);
    }
  }
  if (exported.empty()) return;
  const std::set<std::string_view> called = called_through_loader(elf, dynamic, exported);
  for (Container& container : module.containers) {
    for (Kernel& kernel : container.kernels) kernel.interposable = called.contains(kernel.symbol);
  }
}

void name_lto_kernels(const SymbolTable& table, Module& module) {
  if (module.containers.size() != 1) return;
  Container& container = module.containers.front();
  const auto is_lto = [](const DeviceImage& image) { return image.kind == ImageKind::lto; };
  if (container.images.empty() || !std::ranges::all_of(container.images, is_lto)) return;

  static const RE2 kStub(R"(_ZL?(\d{1,6})(__device_stub_.*))");
  constexpr std::size_t kPrefix = std::string_view("__device_stub_").size();
  std::set<std::string> names;
  for (const ElfSymbol& symbol : table.symbols) {
    std::size_t length = 0;
    std::string stub;
    if (RE2::FullMatch(std::string(symbol.name), kStub, &length, &stub) && length > kPrefix) {
      names.insert(stub.substr(kPrefix, length - kPrefix));
    }
  }
  for (const std::string& name : names) container.kernels.push_back({name});
  for (DeviceImage& image : container.images) {
    image.kernels.resize(names.size());
    std::iota(image.kernels.begin(), image.kernels.end(), 0);
  }
}

}  // namespace cuda_doctor::binaries
