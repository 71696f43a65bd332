#include "inspect/gather/module_scan.h"

#include <algorithm>

#include <re2/re2.h>

#include "binary/call_sites.h"
#include "binary/container_reader.h"
#include "binary/elf_linkage.h"
#include "binary/pe_file.h"
#include "cuda/known_libraries.h"
#include "inspect/gather/device_code.h"
#include "inspect/gather/folder_walk.h"

namespace cuda_doctor::binaries {
namespace {

bool defines_symbol(const SymbolTable& table, std::string_view name) {
  return std::ranges::any_of(table.symbols, [&](const ElfSymbol& symbol) {
    return symbol.is_defined() && symbol.name == name;
  });
}

void add_calls(const ElfFile& elf, const SymbolTable& all, const SymbolTable& dynamic,
               Module& module) {
  module.code_was_read = elf.header().e_machine == EM_X86_64;
  if (module.code_was_read) module.calls = find_call_sites(elf, all, dynamic);
  // An import whose use was not found still counts, with unknown arguments.
  for (const Import& import : module.imports) {
    const std::string& name = import.name;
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

Binary binary_on_disk(const fs::path& path, const ByteSource& source) {
  const std::string shown = display_path(path);
  return {.path = shown,
          .file = shown,
          .location = fs::absolute(path),
          .id = file_id(path),
          .size = source.size()};
}

bool is_nvidia_file(const Binary& binary) {
  static const RE2 kFolder(R"(-packages/nvidia/[^/]+/(?:lib|lib64|bin|nvvm)/)");
  return is_nvidia_library(binary.name()) || RE2::PartialMatch(binary.location, kFolder);
}

Module scan_elf(const ByteSource& source, Binary& owner, Depth depth) {
  const ElfFile elf(source);
  const bool is_object = elf.header().e_type == ET_REL;
  const bool reads_calls = owner.given && depth != Depth::outline;
  const SymbolTable all = reads_calls || is_object ? elf.symbols(SHT_SYMTAB) : SymbolTable();
  const SymbolTable dynamic = elf.symbols(SHT_DYNSYM);
  Module module{read_linkage(elf, is_object ? all : dynamic), "", module_kind(elf), elf.machine()};
  if (module.exports_symbol("__gnu_lto_slim")) {
    throw Error("compiled with -flto, so its code is made when it is linked; inspect that file");
  }
  owner.nvidia |= is_nvidia_library(module.soname);
  if (const ElfSection* note = elf.find(".note.gnu.build-id")) module.build_id = elf.read(*note);
  // These are large, and no rule asks for the kernels of one that is not given.
  const bool is_vendors = owner.nvidia || is_torch_library(module.soname);
  if (!owner.given && is_vendors && depth != Depth::outline) return module;

  for (const ElfSection& section : elf.sections()) {
    const bool relocatable = section.name == "__nv_relfatbin";
    if (relocatable || section.name == ".nv_fatbin") {
      if (section.sh_type == SHT_NOBITS && owner.named)
        throw Error("it holds only debug information");
      add_device_code(elf.content(section), relocatable, depth, module);
    }
  }
  if (is_object) name_lto_kernels(all, module);
  // No rule judges the host code of NVIDIA's libraries.
  if (!owner.nvidia && depth != Depth::outline) mark_interposable_kernels(elf, dynamic, module);
  if (!owner.nvidia && reads_calls) {
    mark_unregistered_kernels(elf, module);
    add_calls(elf, all, dynamic, module);
  }
  add_runtime(elf, all, module);
  return module;
}

Module scan_pe(const ByteSource& source, Depth depth) {
  const PeFile file = read_pe_file(source);
  Module module;
  module.kind = file.is_library ? ModuleKind::shared_library : ModuleKind::executable;
  module.machine = file.machine;
  module.windows = true;
  module.needed = file.imports;
  module.runtime_calls_visible = false;
  for (const PeFile::Section& section : file.sections) {
    const bool relocatable = section.name == "__nv_rel";
    if (relocatable || section.name == ".nv_fatb")
      add_device_code(section.content, relocatable, depth, module);
  }
  const auto is_runtime = [](const std::string& name) {
    return cuda_runtime_major(name).has_value();
  };
  module.static_runtime =
      !module.containers.empty() && std::ranges::none_of(module.needed, is_runtime);
  return module;
}

Module scan_device_file(const ByteSource& source, FileKind kind, Depth depth) {
  Module module;
  module.kind = ModuleKind::device_code;
  if (kind == FileKind::fatbin) {
    add_device_code(source, false, depth, module);
    return module;
  }
  ContainerContent content =
      read_bare_image(source, kind == FileKind::cubin ? ImageKind::cubin : ImageKind::ptx);
  module.containers.push_back(std::move(content.container));
  module.toolkit = content.toolkit;
  return module;
}

}  // namespace cuda_doctor::binaries
