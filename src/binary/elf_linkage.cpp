#include "binary/elf_linkage.h"

#include <algorithm>

namespace cuda_doctor::binaries {
namespace {

constexpr std::uint16_t kHiddenVersion = 0x8000;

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
    if (entry.d_tag == DT_RPATH) linkage.rpath = split_search_path(names.at(value));
    if (entry.d_tag == DT_RUNPATH) linkage.runpath = split_search_path(names.at(value));
    if (entry.d_tag == DT_FLAGS_1) linkage.no_default_folders = (value & DF_1_NODEFLIB) != 0;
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

void name_version(std::uint16_t index, std::string_view name, Linkage& linkage) {
  index &= kHiddenVersion - 1;
  if (linkage.version_names.size() <= index) linkage.version_names.resize(index + 1);
  linkage.version_names[index] = name;
}

// The library of each needed version, by the version's index.
using VersionOwners = std::map<std::uint16_t, std::string>;

VersionOwners read_needed_versions(const ByteSource& table, StringReader& names, Linkage& linkage) {
  VersionOwners owners;
  walk_chain(table, 0, &Elf64_Verneed::vn_next, [&](const Elf64_Verneed& need, std::uint64_t at) {
    walk_chain(table, at + need.vn_aux, &Elf64_Vernaux::vna_next,
               [&](const Elf64_Vernaux& version, std::uint64_t /*offset*/) {
                 const std::string library(names.at(need.vn_file));
                 const std::string_view name = names.at(version.vna_name);
                 name_version(version.vna_other, name, linkage);
                 owners[version.vna_other & (kHiddenVersion - 1)] = library;
                 if ((version.vna_flags & VER_FLG_WEAK) != 0) return;
                 linkage.needed_versions[library].emplace_back(name);
               });
  });
  return owners;
}

void read_defined_versions(const ByteSource& table, StringReader& names, Linkage& linkage) {
  walk_chain(table, 0, &Elf64_Verdef::vd_next, [&](const Elf64_Verdef& version, std::uint64_t at) {
    const std::string_view name =
        names.at(table.get<Elf64_Verdaux>(at + version.vd_aux, "a symbol version").vda_name);
    linkage.defined_versions.emplace_back(name);
    // The base version is only the file's name.
    name_version(version.vd_ndx, (version.vd_flags & VER_FLG_BASE) != 0 ? "" : name, linkage);
  });
}

VersionOwners read_dynamic_tables(const ElfFile& elf, const SymbolTable& symbols,
                                  Linkage& linkage) {
  const ElfSection* dynamic = elf.find_type(SHT_DYNAMIC);
  if (dynamic == nullptr) return {};
  const std::string strings = symbols.names ? "" : elf.read(elf.section(dynamic->sh_link));
  StringReader names(symbols.names ? *symbols.names : strings);
  read_dynamic_section(elf, names, linkage);
  if (const ElfSection* offers = elf.find_type(SHT_GNU_verdef); offers && offers->sh_size > 0) {
    read_defined_versions(elf.content(*offers), names, linkage);
  }
  const ElfSection* needs = elf.find_type(SHT_GNU_verneed);
  if (needs == nullptr || needs->sh_size == 0) return {};
  return read_needed_versions(elf.content(*needs), names, linkage);
}

// When the loader looks a symbol up. It does so only for a relocation.
enum class Lookup : std::uint8_t { never, at_first_call, at_load, to_copy };

bool is_copy_relocation(std::uint16_t machine, std::uint32_t type) {
  if (machine == EM_AARCH64) return type == R_AARCH64_COPY;
  return type == (machine == EM_PPC64 ? R_PPC64_COPY : R_X86_64_COPY);
}

std::vector<Lookup> lookups_of(const ElfFile& elf, std::size_t symbol_count) {
  const bool is_object = elf.header().e_type == ET_REL;
  std::vector<Lookup> lookups(symbol_count, is_object ? Lookup::at_load : Lookup::never);
  if (is_object) return lookups;
  std::map<std::int64_t, std::uint64_t> values;
  for (const Elf64_Dyn& entry : dynamic_entries(elf)) values[entry.d_tag] = entry.d_un.d_val;
  const bool binds_now = values.contains(DT_BIND_NOW) || (values[DT_FLAGS] & DF_BIND_NOW) != 0 ||
                         (values[DT_FLAGS_1] & DF_1_NOW) != 0;
  for (const ElfSection& section : elf.sections()) {
    if (section.sh_type != SHT_RELA || (section.sh_flags & SHF_ALLOC) == 0) continue;
    const bool lazy = !binds_now && section.sh_addr == values[DT_JMPREL];
    for (const Elf64_Rela& relocation : elf.entries<Elf64_Rela>(section)) {
      const std::size_t index = ELF64_R_SYM(relocation.r_info);
      if (index == 0 || index >= lookups.size()) continue;
      const bool copies =
          is_copy_relocation(elf.header().e_machine, ELF64_R_TYPE(relocation.r_info));
      const Lookup lookup = lazy ? Lookup::at_first_call : Lookup::at_load;
      lookups[index] = std::max(lookups[index], copies ? Lookup::to_copy : lookup);
    }
  }
  return lookups;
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
  Linkage linkage{.names = symbols.names};
  const VersionOwners owners = read_dynamic_tables(elf, symbols, linkage);
  const std::vector<Lookup> lookups = lookups_of(elf, symbols.symbols.size());
  std::vector<std::uint16_t> versions;
  if (const ElfSection* table = elf.find_type(SHT_GNU_versym))
    versions = elf.entries<std::uint16_t>(*table);
  versions.resize(symbols.symbols.size());
  for (std::size_t index = 0; index < versions.size(); ++index) {
    const ElfSymbol& symbol = symbols.symbols[index];
    if (symbol.name.empty() || symbol.binding() == STB_LOCAL) continue;
    const std::size_t hash = symbol_hash(symbol.name);
    const std::uint16_t version = versions[index] & (kHiddenVersion - 1);
    if (symbol.is_defined()) {
      linkage.exports.push_back({hash, symbol.name, version, versions[index] != version});
    }
    const Lookup lookup = lookups[index];
    const bool needed = symbol.is_defined() ? lookup == Lookup::to_copy : lookup != Lookup::never;
    if (!needed || symbol.binding() == STB_WEAK) continue;
    Import import{.name = std::string(symbol.name),
                  .hash = hash,
                  .lazy = lookup == Lookup::at_first_call,
                  .copied = lookup == Lookup::to_copy};
    if (const auto owner = owners.find(version); owner != owners.end()) {
      import.version = linkage.version_names[version];
      import.library = owner->second;
    }
    linkage.imports.push_back(std::move(import));
  }
  std::sort(linkage.imports.begin(), linkage.imports.end(),
            [](const Import& a, const Import& b) { return a.name < b.name; });
  std::sort(linkage.exports.begin(), linkage.exports.end(), [](const Export& a, const Export& b) {
    return a.hash != b.hash ? a.hash < b.hash : a.name < b.name;
  });
  return linkage;
}

}  // namespace cuda_doctor::binaries
