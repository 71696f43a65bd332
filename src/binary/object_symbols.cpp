#include "binary/object_symbols.h"

#include <gelf.h>

#include <memory>
#include <string_view>

namespace cuda_doctor {
namespace {

// Each entry: name, NUL, group, NUL, kind (1 byte), visibility (1), size (8), slot (4).
void add_lto_symbols(std::string_view table, ObjectSymbols& symbols) {
  constexpr std::size_t kFixedBytes = 14;
  constexpr char kDefined = 0;
  constexpr char kUndefined = 2;
  while (true) {
    const std::size_t name_end = table.find('\0');
    const std::size_t group_end = table.find('\0', name_end + 1);
    if (group_end == std::string_view::npos || table.size() - group_end <= kFixedBytes) return;
    const char kind = table[group_end + 1];
    if (kind == kDefined) symbols.defined.emplace(table.substr(0, name_end));
    if (kind == kUndefined) symbols.undefined.emplace(table.substr(0, name_end));
    table.remove_prefix(group_end + 1 + kFixedBytes);
  }
}

void add_elf_symbols(Elf* elf, Elf_Data* table, std::size_t names, ObjectSymbols& symbols) {
  GElf_Sym symbol;
  for (int index = 0; gelf_getsym(table, index, &symbol) != nullptr; ++index) {
    const char* name = elf_strptr(elf, names, symbol.st_name);
    if (name == nullptr || GELF_ST_BIND(symbol.st_info) != STB_GLOBAL) continue;
    (symbol.st_shndx == SHN_UNDEF ? symbols.undefined : symbols.defined).emplace(name);
  }
}

}  // namespace

ObjectSymbols read_object_symbols(const fs::path& object) {
  std::string bytes = read_file(object);
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(bytes.data(), bytes.size()), elf_end);
  ObjectSymbols symbols;
  std::size_t section_names = 0;
  if (elf_getshdrstrndx(elf.get(), &section_names) != 0) return symbols;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* name = elf_strptr(elf.get(), section_names, header.sh_name);
    const bool is_lto = name != nullptr && std::string_view(name).starts_with(".gnu.lto_.symtab");
    if (!is_lto && header.sh_type != SHT_SYMTAB) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    if (data == nullptr) continue;
    if (is_lto) {
      add_lto_symbols({static_cast<const char*>(data->d_buf), data->d_size}, symbols);
    } else {
      add_elf_symbols(elf.get(), data, header.sh_link, symbols);
    }
  }
  return symbols;
}

}  // namespace cuda_doctor
