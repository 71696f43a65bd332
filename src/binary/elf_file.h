#pragma once

#include <elf.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "binary/byte_source.h"

namespace cuda_doctor::binaries {

struct ElfSection : Elf64_Shdr {
  std::string_view name;

  bool is_code() const { return sh_type == SHT_PROGBITS && (sh_flags & SHF_EXECINSTR) != 0; }
};

struct ElfSymbol : Elf64_Sym {
  std::string_view name;
  std::uint32_t section = 0;  // st_shndx, or its extension in a file of many sections

  bool is_defined() const { return st_shndx != SHN_UNDEF; }
  bool is_function() const { return ELF64_ST_TYPE(st_info) == STT_FUNC; }
  int binding() const { return ELF64_ST_BIND(st_info); }
};

struct SymbolTable {
  std::shared_ptr<const std::string> names;
  std::vector<ElfSymbol> symbols;
};

// A 64-bit little-endian ELF file, host or device. Everything throws Error on a corrupt one.
class ElfFile {
 public:
  explicit ElfFile(ByteSource source);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;

  const Elf64_Ehdr& header() const { return header_; }
  std::string machine() const;
  const std::vector<ElfSection>& sections() const { return sections_; }
  const ElfSection& section(std::uint64_t index) const;
  const ElfSection* find(std::string_view name) const;
  const ElfSection* find_type(std::uint32_t type) const;

  ByteSource content(const ElfSection& section) const;
  std::string read(const ElfSection& section) const;

  template <class T>
  std::vector<T> entries(const ElfSection& section) const {
    const std::string bytes = read(section);
    std::vector<T> all(bytes.size() / sizeof(T));
    if (!all.empty()) std::memcpy(all.data(), bytes.data(), all.size() * sizeof(T));
    return all;
  }

  // SHT_SYMTAB or SHT_DYNSYM; empty when the file has none.
  SymbolTable symbols(std::uint32_t type) const;

 private:
  void read_sections();

  ByteSource source_;
  Elf64_Ehdr header_;
  std::string section_names_;
  std::vector<ElfSection> sections_;
};

std::string machine_name(std::uint16_t machine);

}  // namespace cuda_doctor::binaries
