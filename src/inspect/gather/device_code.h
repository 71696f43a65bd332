#pragma once

#include "binary/elf_file.h"
#include "inspect/inventory.h"

namespace cuda_doctor::binaries {

// How much of a file is read, beside what the loader sees.
enum class Depth {
  outline,   // the architectures of its device code
  kernels,   // its kernels and its calls
  thorough,  // the same, with every device image unpacked whole
};

// Adds the containers of a section or a .fatbin file.
void add_device_code(const ByteSource& fatbins, bool relocatable, Depth depth, Module& module);

// Marks the kernels that some images hold and host code does not know. nvcc registers those of the
// last architecture on its command line, under names that it stores as strings.
void mark_unregistered_kernels(const ElfFile& elf, Module& module);

// Marks the kernels of a shared library whose launches another file's definition would take over.
void mark_interposable_kernels(const ElfFile& elf, const SymbolTable& dynamic, Module& module);

// Takes the kernel names of an object that has only LTO-IR from their host stubs.
void name_lto_kernels(const SymbolTable& table, Module& module);

}  // namespace cuda_doctor::binaries
