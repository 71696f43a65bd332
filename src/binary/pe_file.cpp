#include "binary/pe_file.h"

#include <algorithm>

namespace cuda_doctor::binaries {
namespace {

struct PeHeader {
  std::uint32_t signature;
  std::uint16_t machine, section_count;
  std::uint32_t time, symbols, symbol_count;
  std::uint16_t optional_size, flags;
};

struct PeSectionHeader {
  char name[8];
  std::uint32_t size, address, stored_size, offset;
  std::uint32_t unused[4];
};
static_assert(sizeof(PeHeader) == 24 && sizeof(PeSectionHeader) == 40);

// A list of records that each name a DLL, up to one that names none.
struct ImportList {
  std::uint32_t directory;
  std::uint32_t record_size;
  std::uint32_t name_offset;
};
constexpr ImportList kImportLists[] = {{1, 20, 12}, {13, 32, 4}};

// From an address in memory to the end of its section.
ByteSource pe_bytes_at(const PeFile& file, std::uint32_t address) {
  for (const PeFile::Section& section : file.sections) {
    const std::uint64_t offset = address - section.address;
    if (address >= section.address && offset < section.content.size()) {
      return section.content.slice(offset, section.content.size() - offset, "");
    }
  }
  throw Error("corrupt: its imports lie outside its sections");
}

void read_pe_imports(const ByteSource& optional, const ImportList& list, PeFile& file) {
  constexpr std::uint64_t kDirectoryCount = 108;
  constexpr std::uint64_t kDirectories = 112;
  constexpr std::size_t kLongestName = 260;
  constexpr std::size_t kMostImports = 4096;
  if (list.directory >= optional.get<std::uint32_t>(kDirectoryCount, "the PE header")) return;
  const auto address =
      optional.get<std::uint32_t>(kDirectories + 8ULL * list.directory, "the PE header");
  if (address == 0) return;
  const ByteSource records = pe_bytes_at(file, address);
  for (std::uint64_t offset = list.name_offset;; offset += list.record_size) {
    const auto name = records.get<std::uint32_t>(offset, "an import");
    if (name == 0) return;
    if (file.imports.size() == kMostImports) throw Error("corrupt: its imports do not end");
    file.imports.emplace_back(string_at(pe_bytes_at(file, name).read_up_to(0, kLongestName), 0));
  }
}

}  // namespace

PeFile read_pe_file(const ByteSource& source) {
  constexpr std::uint32_t kSignature = 0x4550;
  constexpr std::uint16_t kMagicOf64Bits = 0x20b;
  constexpr std::uint16_t kDllFlag = 0x2000;
  constexpr std::uint16_t kAmd64 = 0x8664;
  constexpr std::uint16_t kArm64 = 0xaa64;
  std::uint64_t offset = source.get<std::uint32_t>(kPeHeaderPointer, "the DOS header");
  const auto header = source.get<PeHeader>(offset, "the PE header");
  const ByteSource optional =
      source.slice(offset + sizeof header, header.optional_size, "the PE header");
  if (header.signature != kSignature ||
      optional.get<std::uint16_t>(0, "the PE header") != kMagicOf64Bits) {
    throw Error("corrupt: not the header of a 64-bit Windows file");
  }
  PeFile file{header.machine == kAmd64   ? "x86_64"
              : header.machine == kArm64 ? "aarch64"
                                         : fmt::format("machine {}", header.machine),
              (header.flags & kDllFlag) != 0};
  offset += sizeof header + optional.size();
  for (int index = 0; index < header.section_count; ++index, offset += sizeof(PeSectionHeader)) {
    const auto section = source.get<PeSectionHeader>(offset, "the section table");
    const std::string name(section.name, strnlen(section.name, sizeof section.name));
    // What is stored is rounded up, or leaves out zeros at the end.
    const std::uint32_t size = std::min(section.size, section.stored_size);
    file.sections.push_back(
        {name, section.address, source.slice(size > 0 ? section.offset : 0, size, "a section")});
  }
  for (const ImportList& list : kImportLists) read_pe_imports(optional, list, file);
  return file;
}

}  // namespace cuda_doctor::binaries
