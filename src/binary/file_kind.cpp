#include "binary/file_kind.h"

#include <elf.h>
#include <re2/re2.h>

#include "binary/byte_source.h"
#include "binary/pe_file.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

using namespace std::string_view_literals;

struct Magic {
  std::string_view bytes;
  FileKind kind;
  std::string_view description;
};

constexpr Magic kMagics[] = {
    {"!<arch>\ndebian-binary", FileKind::unknown, "a Debian package; unpack it first"},
    {"!<arch>\n", FileKind::static_library, ""},
    {"!<thin>\n", FileKind::static_library, ""},
    {"PK\3\4", FileKind::zip, ""},
    {"PK\5\6", FileKind::zip, ""},
    {"\x50\xed\x55\xba", FileKind::fatbin, ""},
    {"MZ\x90", FileKind::other_platform, "a Windows file with no PE header"},

    {"MZ", FileKind::unknown, "a Windows file with no PE header"},
    {"\x64\x86", FileKind::unknown, "a Windows object file"},
    {"\xcf\xfa\xed\xfe", FileKind::other_platform, "a macOS (Mach-O) binary"},
    {"\xca\xfe\xba\xbe", FileKind::unknown, "a Java class or a macOS universal binary"},
    {"BC\xc0\xde", FileKind::unknown, "LLVM bitcode; inspect the linked file"},
    {"\x1f\x8b", FileKind::compressed, ""},
    {"\xfd\x37zXZ", FileKind::compressed, ""},
    {"\x28\xb5\x2f\xfd", FileKind::compressed, ""},
    {"BZh", FileKind::compressed, ""},
    {"\xed\xab\xee\xdb", FileKind::unknown, "an RPM package; unpack it first"},
    {"#!", FileKind::unknown, "a script"},
    {"version https://git-lfs", FileKind::unknown, "a Git LFS pointer; run `git lfs pull`"},
};

FileIdentity identify_elf(std::string_view start) {
  constexpr std::size_t kMachineOffset = offsetof(Elf64_Ehdr, e_machine);
  if (start.size() < kMachineOffset + 2) return {FileKind::elf};
  if (start[EI_CLASS] == ELFCLASS32) return {FileKind::other_platform, "a 32-bit ELF file"};
  if (start[EI_DATA] == ELFDATA2MSB) return {FileKind::other_platform, "a big-endian ELF file"};
  return {load<std::uint16_t>(start, kMachineOffset) == EM_CUDA ? FileKind::cubin : FileKind::elf};
}

std::optional<FileIdentity> identify_pe(std::string_view start) {
  constexpr std::size_t kMagicOffset = 24;
  if (!start.starts_with("MZ") || start.size() < kPeHeaderPointer + 4) return std::nullopt;
  const std::size_t header = load<std::uint32_t>(start, kPeHeaderPointer);
  if (header + kMagicOffset + 2 > start.size()) {
    // The file is cut short, or has a long stub.
    return start[2] == '\x90' || start[3] == '\0' ? std::optional(FileIdentity{FileKind::pe})
                                                  : std::nullopt;
  }
  if (!start.substr(header).starts_with("PE\0\0"sv)) return std::nullopt;
  if (start.substr(header + kMagicOffset, 2) != "\x0b\x01") return FileIdentity{FileKind::pe};
  return FileIdentity{FileKind::other_platform, "a 32-bit Windows file"};
}

}  // namespace

bool is_named_like_native_code(const std::string& name) {
  static const RE2 kSuffix(
      R"((?i)[^/]\.(?:so(?:\.\d+)*|a|o|dll|pyd|exe|fatbin|whl|jar|conda|deb|rpm|tar|t[gxb]z2?)(?:\.(?:gz|xz|zst|bz2))?$)",
      RE2::Latin1);
  return RE2::PartialMatch(name, kSuffix);
}

FileIdentity identify_file(std::string_view start) {
  if (start.empty()) return {FileKind::unknown, "empty", true};
  if (start.starts_with(ELFMAG)) return identify_elf(start);
  if (const auto windows = identify_pe(start)) return *windows;
  for (const Magic& magic : kMagics) {
    if (start.starts_with(magic.bytes)) return {magic.kind, std::string(magic.description)};
  }
  if (start.size() > 262 && start.substr(257, 5) == "ustar") return {FileKind::tar};
  if (start.find('\0') != std::string_view::npos)
    return {FileKind::unknown, "of an unknown format"};
  if (contains(start, ".version ") && contains(start, ".target sm_")) return {FileKind::ptx};
  static const RE2 kLinkerScript(R"((?m)^(?:GROUP|INPUT|OUTPUT_FORMAT) ?\(|^/\* GNU ld script)");
  if (RE2::PartialMatch(std::string(start), kLinkerScript)) {
    return {FileKind::unknown, "a linker script; inspect the files that it names", false, true};
  }
  return {FileKind::unknown, "text", true};
}

}  // namespace cuda_doctor::binaries
