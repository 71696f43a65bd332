#pragma once

#include "binary/elf_file.h"
#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// Adds the containers of a section or a .fatbin file. See read_container() for `thorough`.
void add_device_code(const ByteSource& fatbins, bool relocatable, bool thorough, Module& module);

// Marks the kernels that some images hold and host code does not know. nvcc registers those of the
// last architecture on its command line, under names that it stores as strings.
void mark_unregistered_kernels(const ElfFile& elf, Module& module);

// Takes the kernel names of an object that has only LTO-IR from their host stubs.
void name_lto_kernels(const SymbolTable& table, Module& module);

}  // namespace cuda_doctor::binaries
