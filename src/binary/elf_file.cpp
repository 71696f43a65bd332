#include "binary/elf_file.h"

#include <algorithm>

namespace cuda_doctor::binaries {

ElfFile::ElfFile(ByteSource source)
    : source_(std::move(source)), header_(source_.get<Elf64_Ehdr>(0, "the ELF header")) {
  if (std::memcmp(header_.e_ident, ELFMAG, SELFMAG) != 0 ||
      header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw Error("corrupt: not a 64-bit little-endian ELF header");
  }
  if (header_.e_shoff == 0) throw Error("it has no section headers, as after sstrip or a packer");
  if (header_.e_shentsize != sizeof(Elf64_Shdr)) throw Error("corrupt: wrong section header size");
  read_sections();
}

void ElfFile::read_sections() {
  // Counts that overflow the file header are kept in the first section header.
  const auto first = source_.get<Elf64_Shdr>(header_.e_shoff, "the section table");
  const std::uint64_t count = header_.e_shnum != 0 ? header_.e_shnum : std::uint32_t(first.sh_size);
  const std::string table =
      source_.read(header_.e_shoff, count * sizeof(Elf64_Shdr), "the section table");
  sections_.reserve(count);
  for (std::size_t offset = 0; offset < table.size(); offset += sizeof(Elf64_Shdr)) {
    sections_.push_back({load<Elf64_Shdr>(table, offset), ""});
  }
  section_names_ =
      read(section(header_.e_shstrndx == SHN_XINDEX ? first.sh_link : header_.e_shstrndx));
  StringReader names(section_names_);
  std::uint64_t total = 0;
  for (ElfSection& each : sections_) {
    each.name = names.at(each.sh_name);
    // A cubin has kinds of its own that take no room in the file.
    if (header_.e_machine != EM_CUDA) total += content(each).size();
  }
  if (total / 2 > source_.size()) throw Error("corrupt: its sections overlap");
}

std::string machine_name(std::uint16_t machine) {
  if (machine == EM_X86_64) return "x86_64";
  if (machine == EM_AARCH64) return "aarch64";
  return machine == EM_PPC64 ? "ppc64le" : fmt::format("machine {}", machine);
}

std::string ElfFile::machine() const {
  return machine_name(header_.e_machine);
}

const ElfSection& ElfFile::section(std::uint64_t index) const {
  if (index >= sections_.size()) throw Error("corrupt: section {} does not exist", index);
  return sections_[index];
}

const ElfSection* ElfFile::find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

const ElfSection* ElfFile::find_type(std::uint32_t type) const {
  const auto found = std::ranges::find(sections_, type, &ElfSection::sh_type);
  return found == sections_.end() ? nullptr : &*found;
}

ByteSource ElfFile::content(const ElfSection& section) const {
  if (section.sh_type == SHT_NOBITS || section.sh_type == SHT_NULL) return source_.slice(0, 0, "");
  return source_.slice(section.sh_offset, section.sh_size,
                       section.name.empty() ? "a section" : section.name);
}

std::string ElfFile::read(const ElfSection& section) const {
  return content(section).read_all("a section");
}

SymbolTable ElfFile::symbols(std::uint32_t type) const {
  SymbolTable table;
  const ElfSection* found = find_type(type);
  if (found == nullptr) return table;
  table.names = std::make_shared<std::string>(read(section(found->sh_link)));
  const ElfSection* extension = type == SHT_SYMTAB ? find_type(SHT_SYMTAB_SHNDX) : nullptr;
  const auto extended =
      extension ? entries<std::uint32_t>(*extension) : std::vector<std::uint32_t>();
  StringReader names(*table.names);
  table.symbols.reserve(content(*found).size() / sizeof(Elf64_Sym));
  for (const Elf64_Sym& symbol : entries<Elf64_Sym>(*found)) {
    const std::size_t index = table.symbols.size();
    const bool far = symbol.st_shndx == SHN_XINDEX && index < extended.size();
    table.symbols.push_back(
        {symbol, names.at(symbol.st_name), far ? extended[index] : symbol.st_shndx});
  }
  return table;
}

}  // namespace cuda_doctor::binaries
