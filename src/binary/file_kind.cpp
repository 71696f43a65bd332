#include "binary/file_kind.h"

#include <elf.h>
#include <re2/re2.h>

#include "binary/byte_source.h"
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
    {"MZ\x90", FileKind::other_platform, "a Windows program or DLL"},
    {"MZx\0"sv, FileKind::other_platform, "a Windows program or DLL"},
    {"MZ", FileKind::unknown, "a Windows program or DLL"},
    {"\x64\x86", FileKind::unknown, "a Windows object file"},
    {"\xcf\xfa\xed\xfe", FileKind::other_platform, "a macOS (Mach-O) binary"},
    {"\xca\xfe\xba\xbe", FileKind::unknown, "a Java class or a macOS universal binary"},
    {"BC\xc0\xde", FileKind::unknown, "LLVM bitcode; inspect the linked file"},
    {"\x1f\x8b", FileKind::unknown, "compressed with gzip; unpack it first"},
    {"\xfd\x37zXZ", FileKind::unknown, "compressed with xz; unpack it first"},
    {"\x28\xb5\x2f\xfd", FileKind::unknown, "compressed with zstd; unpack it first"},
    {"BZh", FileKind::unknown, "compressed with bzip2; unpack it first"},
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

}  // namespace

FileIdentity identify_file(std::string_view start) {
  if (start.empty()) return {FileKind::unknown, "empty", true};
  if (start.starts_with(ELFMAG)) return identify_elf(start);
  for (const Magic& magic : kMagics) {
    if (start.starts_with(magic.bytes)) return {magic.kind, std::string(magic.description)};
  }
  if (start.size() > 262 && start.substr(257, 5) == "ustar") {
    return {FileKind::unknown, "a tar archive; unpack it first"};
  }
  if (start.find('\0') != std::string_view::npos)
    return {FileKind::unknown, "of an unknown format"};
  if (contains(start, ".version ") && contains(start, ".target sm_")) return {FileKind::ptx};
  static const RE2 kLinkerScript(R"((?m)^(?:GROUP|INPUT) ?\()");
  if (RE2::PartialMatch(std::string(start), kLinkerScript)) {
    return {FileKind::unknown, "a linker script; inspect the files that it names"};
  }
  return {FileKind::unknown, "text", true};
}

}  // namespace cuda_doctor::binaries
