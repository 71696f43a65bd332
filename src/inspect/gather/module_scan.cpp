#include "inspect/gather/module_scan.h"

#include <algorithm>

#include "binary/call_sites.h"
#include "binary/container_reader.h"
#include "binary/elf_linkage.h"
#include "cuda/known_libraries.h"
#include "inspect/gather/device_code.h"

namespace cuda_doctor::binaries {
namespace {

bool defines_symbol(const SymbolTable& table, std::string_view name) {
  return std::ranges::any_of(table.symbols, [&](const ElfSymbol& symbol) {
    return symbol.is_defined() && symbol.name == name;
  });
}

Module linkage_module(const ElfFile& elf, const SymbolTable& symbols) {
  return {read_linkage(elf, symbols), "", module_kind(elf), elf.machine()};
}

void add_calls(const ElfFile& elf, const SymbolTable& all, const SymbolTable& dynamic,
               Module& module) {
  module.code_was_read = elf.header().e_machine == EM_X86_64;
  if (module.code_was_read) module.calls = find_call_sites(elf, all, dynamic);
  // An import whose use was not found still counts, with unknown arguments.
  for (const std::string& name : module.imports) {
    if (!is_watched_function(name)) continue;
    const bool seen =
        std::ranges::find(module.calls, name, &CallSite::callee) != module.calls.end();
    if (!seen) module.calls.push_back({name});
  }
  std::erase_if(module.calls, [](const CallSite& site) { return is_nvidia_function(site.caller); });
}

void add_runtime(const ElfFile& elf, const SymbolTable& all, Module& module) {
  constexpr std::string_view kRegister = "__cudaRegisterFatBinary";
  if (!module.is_linked() || module.imports_symbol(kRegister)) return;
  if (cuda_runtime_major(module.soname)) return;
  const bool named = defines_symbol(all, kRegister);
  // Relocatable code that still lacks its device link registers nothing itself.
  const bool registers = elf.find(".nvFatBinSegment") && elf.find(".nv_fatbin");
  module.static_runtime = named || registers;
  if (module.static_runtime) module.runtime_calls_visible = named && module.code_was_read;
}

}  // namespace

Module scan_linkage(const ByteSource& source) {
  const ElfFile elf(source);
  return linkage_module(elf, elf.symbols(SHT_DYNSYM));
}

Module scan_elf(const ByteSource& source, Binary& owner, bool thorough) {
  const ElfFile elf(source);
  const bool is_object = elf.header().e_type == ET_REL;
  const SymbolTable all = elf.symbols(SHT_SYMTAB);
  const SymbolTable dynamic = elf.symbols(SHT_DYNSYM);
  Module module = linkage_module(elf, is_object ? all : dynamic);
  if (module.exports_symbol("__gnu_lto_slim")) {
    throw Error("compiled with -flto, so its code is made when it is linked; inspect that file");
  }
  owner.nvidia |= is_nvidia_library(module.soname);

  for (const ElfSection& section : elf.sections()) {
    const bool relocatable = section.name == "__nv_relfatbin";
    if (relocatable || section.name == ".nv_fatbin") {
      if (section.sh_type == SHT_NOBITS && owner.named)
        throw Error("it holds only debug information");
      add_device_code(elf.content(section), relocatable, thorough, module);
    }
  }
  if (is_object) name_lto_kernels(all, module);
  // No rule judges the host code of NVIDIA's libraries.
  if (!owner.nvidia) {
    mark_unregistered_kernels(elf, module);
    add_calls(elf, all, dynamic, module);
  }
  add_runtime(elf, all, module);
  return module;
}

Module scan_device_file(const ByteSource& source, FileKind kind, bool thorough) {
  Module module;
  module.kind = ModuleKind::device_code;
  if (kind == FileKind::fatbin) {
    add_device_code(source, false, thorough, module);
    return module;
  }
  ContainerContent content =
      read_bare_image(source, kind == FileKind::cubin ? ImageKind::cubin : ImageKind::ptx);
  module.containers.push_back(std::move(content.container));
  module.toolkit = content.toolkit;
  return module;
}

}  // namespace cuda_doctor::binaries
