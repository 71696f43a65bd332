#include "watch/gather/elf_traits.h"

#include <algorithm>

#include "binary/ar_archive.h"
#include "binary/elf_file.h"
#include "util/text.h"

namespace cuda_doctor::watch {
namespace {

using binaries::ByteSource;
using binaries::ElfFile;

bool has_fat_binary(const ByteSource& source) {
  try {
    const ElfFile elf(source);
    return elf.find(".nv_fatbin") != nullptr || elf.find("__nv_relfatbin") != nullptr;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

bool holds_device_code(const fs::path& file) {
  try {
    const ByteSource source = ByteSource::open(file);
    if (file.extension() != ".a") return has_fat_binary(source);
    return std::ranges::any_of(binaries::read_static_library(source),
                               [](const binaries::ArchiveMember& member) {
                                 return member.content && has_fat_binary(*member.content);
                               });
  } catch (const Error&) {
    return false;
  }
}

bool checks_for_leaks(const fs::path& program) {
  try {
    const ElfFile elf(ByteSource::open(program));
    // The sanitizers start from there, and few other programs have one.
    if (elf.find(".preinit_array") == nullptr) return false;
    return std::ranges::any_of(std::array{".dynstr", ".strtab"}, [&](const char* name) {
      const binaries::ElfSection* section = elf.find(name);
      const std::string names = section != nullptr ? elf.read(*section) : "";
      return contains(names, "__asan_init") || contains(names, "__lsan_");
    });
  } catch (const Error&) {
    return false;
  }
}

}  // namespace cuda_doctor::watch
