#pragma once

#include "binary/elf_file.h"
#include "binary/module.h"

namespace cuda_doctor::binaries {

ModuleKind module_kind(const ElfFile& elf);

// What the file needs and offers. `symbols` is its dynamic table, or an object's only one.
Linkage read_linkage(const ElfFile& elf, const SymbolTable& symbols);

}  // namespace cuda_doctor::binaries
