#include "binary/call_sites.h"
#include "binary/cubin.h"
#include "binary/elf_linkage.h"
#include "fuzz_target.h"

void cuda_doctor::binaries::fuzz(std::string_view bytes) {
  const ElfFile elf{ByteSource(bytes)};
  const SymbolTable all = elf.symbols(SHT_SYMTAB);
  const SymbolTable dynamic = elf.symbols(SHT_DYNSYM);
  read_linkage(elf, module_kind(elf) == ModuleKind::object ? all : dynamic);
  find_call_sites(elf, all, dynamic);
  read_cubin(ByteSource(bytes));
}
