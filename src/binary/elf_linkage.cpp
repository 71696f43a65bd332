#include "binary/elf_linkage.h"

#include <algorithm>

#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

std::vector<Elf64_Dyn> dynamic_entries(const ElfFile& elf) {
  const ElfSection* dynamic = elf.find_type(SHT_DYNAMIC);
  if (dynamic == nullptr) return {};
  std::vector<Elf64_Dyn> entries = elf.entries<Elf64_Dyn>(*dynamic);
  entries.erase(std::ranges::find(entries, DT_NULL, &Elf64_Dyn::d_tag), entries.end());
  return entries;
}

void read_dynamic_section(const ElfFile& elf, StringReader& names, Linkage& linkage) {
  for (const Elf64_Dyn& entry : dynamic_entries(elf)) {
    const std::uint64_t value = entry.d_un.d_val;
    if (entry.d_tag == DT_NEEDED) linkage.needed.emplace_back(names.at(value));
    if (entry.d_tag == DT_SONAME) linkage.soname = names.at(value);
    if (entry.d_tag == DT_RPATH) linkage.rpath = split(names.at(value), ':');
    if (entry.d_tag == DT_RUNPATH) linkage.runpath = split(names.at(value), ':');
  }
}

// Visits records that each give the distance to the next one, or 0 for the last.
template <class Record, class Visit>
void walk_chain(const ByteSource& table, std::uint64_t offset, std::uint32_t Record::*next,
                const Visit& visit) {
  constexpr int kLongestChain = 1000;
  for (int count = 0; count < kLongestChain; ++count) {
    const auto record = table.get<Record>(offset, "a symbol version");
    visit(record, offset);
    if (record.*next == 0) return;
    offset += record.*next;
  }
  throw Error("corrupt: the list of symbol versions does not end");
}

void read_needed_versions(const ByteSource& table, StringReader& names, Linkage& linkage) {
  walk_chain(table, 0, &Elf64_Verneed::vn_next, [&](const Elf64_Verneed& need, std::uint64_t at) {
    auto& versions = linkage.needed_versions[std::string(names.at(need.vn_file))];
    walk_chain(table, at + need.vn_aux, &Elf64_Vernaux::vna_next,
               [&](const Elf64_Vernaux& version, std::uint64_t /*offset*/) {
                 if ((version.vna_flags & VER_FLG_WEAK) != 0) return;
                 versions.emplace_back(names.at(version.vna_name));
               });
  });
}

void read_defined_versions(const ByteSource& table, StringReader& names, Linkage& linkage) {
  walk_chain(table, 0, &Elf64_Verdef::vd_next, [&](const Elf64_Verdef& version, std::uint64_t at) {
    const auto name = table.get<Elf64_Verdaux>(at + version.vd_aux, "a symbol version");
    linkage.defined_versions.emplace_back(names.at(name.vda_name));
  });
}

}  // namespace

ModuleKind module_kind(const ElfFile& elf) {
  const std::uint16_t type = elf.header().e_type;
  if (type == ET_REL) return ModuleKind::object;
  if (type == ET_EXEC) return ModuleKind::executable;
  if (type != ET_DYN) throw Error("a core dump or another ELF file that holds no program");
  const bool program = std::ranges::any_of(dynamic_entries(elf), [](const Elf64_Dyn& entry) {
    return entry.d_tag == DT_DEBUG ||
           (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE) != 0);
  });
  return program ? ModuleKind::executable : ModuleKind::shared_library;
}

Linkage read_linkage(const ElfFile& elf, const SymbolTable& symbols) {
  Linkage linkage;
  for (const ElfSymbol& symbol : symbols.symbols) {
    if (symbol.name.empty() || symbol.binding() == STB_LOCAL) continue;
    if (symbol.is_defined()) {
      linkage.exports.emplace_back(symbol.name);
    } else if (symbol.binding() != STB_WEAK) {
      linkage.imports.emplace_back(symbol.name);
    }
  }
  std::ranges::sort(linkage.imports);
  std::ranges::sort(linkage.exports);

  const ElfSection* dynamic = elf.find_type(SHT_DYNAMIC);
  if (dynamic == nullptr) return linkage;
  const std::string strings = elf.read(elf.section(dynamic->sh_link));
  StringReader names(strings);
  read_dynamic_section(elf, names, linkage);
  if (const ElfSection* needs = elf.find_type(SHT_GNU_verneed); needs && needs->sh_size > 0) {
    read_needed_versions(elf.content(*needs), names, linkage);
  }
  if (const ElfSection* offers = elf.find_type(SHT_GNU_verdef); offers && offers->sh_size > 0) {
    read_defined_versions(elf.content(*offers), names, linkage);
  }
  return linkage;
}

}  // namespace cuda_doctor::binaries
