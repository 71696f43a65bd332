#pragma once

#include <set>
#include <vector>

#include "binary/elf_file.h"
#include "binary/module.h"

namespace cuda_doctor::binaries {

// Those of `functions` that an x86-64 library calls at the address that the loader gives it.
std::set<std::string_view> called_through_loader(const ElfFile& elf,
                                                 const SymbolTable& dynamic_symbols,
                                                 const std::set<std::string_view>& functions);

// Where an x86-64 file uses the watched functions (cuda/known_libraries.h), be they imported or
// linked in. Either table may be empty.
std::vector<CallSite> find_call_sites(const ElfFile& elf, const SymbolTable& all_symbols,
                                      const SymbolTable& dynamic_symbols);

}  // namespace cuda_doctor::binaries
