#include "binary/call_sites.h"

#include <algorithm>
#include <functional>
#include <map>

#include "binary/x86_arguments.h"
#include "binary/x86_references.h"
#include "cuda/known_libraries.h"

namespace cuda_doctor::binaries {
namespace {

using NamedAddresses = std::map<std::uint64_t, std::string_view>;

constexpr std::uint64_t kCodeBlock = 1 << 20;

// A library may have a launch and an error check for each of many thousand kernels. Of a launch,
// the rules ask only whether it is nvcc's placeholder, whose sixth argument is null.
bool arguments_matter(std::string_view callee, std::string_view before_call) {
  if (is_one_of(callee, kKernelLaunches)) return may_zero_sixth_argument(before_call);
  return !is_one_of(callee, kChevronLaunches) && !is_one_of(callee, kErrorQueries) &&
         !is_one_of(callee, kCapabilityQueries);
}

CallArguments arguments_of(std::string_view callee, std::string_view code,
                           const CodeReference& use) {
  const std::string_view before = code.substr(0, use.start);
  if (!use.is_call || !arguments_matter(callee, before)) return {};
  const CallArguments arguments = constant_arguments(before);
  const bool decoded = std::ranges::any_of(arguments, [](auto value) { return value.has_value(); });
  if (decoded || !before.ends_with('\x67')) return arguments;
  // The linker pads a call through the GOT that it has made direct with this prefix.
  return constant_arguments(before.substr(0, before.size() - 1));
}

// Finds the function around an address. In an object file, addresses count from each section.
class FunctionIndex {
 public:
  FunctionIndex(const SymbolTable& table, bool per_section) : per_section_(per_section) {
    for (const ElfSymbol& symbol : table.symbols) {
      if (symbol.is_function() && symbol.is_defined()) functions_.push_back(&symbol);
    }
    std::ranges::sort(functions_, {}, [this](const ElfSymbol* each) { return key(*each); });
  }

  std::string name_at(std::uint32_t section, std::uint64_t address) const {
    const Key wanted(per_section_ ? section : 0, address);
    const auto after = std::ranges::upper_bound(
        functions_, wanted, {}, [this](const ElfSymbol* each) { return key(*each); });
    if (after == functions_.begin()) return "";
    const ElfSymbol& function = **std::prev(after);
    const bool inside =
        key(function).first == wanted.first && address - function.st_value < function.st_size;
    constexpr std::size_t kLongestName = 4096;
    return inside ? std::string(function.name.substr(0, kLongestName)) : "";
  }

 private:
  using Key = std::pair<std::uint32_t, std::uint64_t>;
  Key key(const ElfSymbol& symbol) const {
    return {per_section_ ? symbol.section : 0, symbol.st_value};
  }

  bool per_section_;
  std::vector<const ElfSymbol*> functions_;
};

template <class Visit>
void for_each_watched_relocation(const ElfFile& elf, std::uint32_t table_type,
                                 const SymbolTable& table,
                                 const std::function<bool(std::string_view)>& is_watched,
                                 const Visit& visit) {
  std::vector<bool> watched;
  for (const ElfSymbol& symbol : table.symbols) watched.push_back(is_watched(symbol.name));
  if (std::ranges::find(watched, true) == watched.end()) return;
  for (const ElfSection& section : elf.sections()) {
    if (section.sh_type != SHT_RELA || elf.section(section.sh_link).sh_type != table_type) continue;
    for (const Elf64_Rela& relocation : elf.entries<Elf64_Rela>(section)) {
      const std::size_t index = ELF64_R_SYM(relocation.r_info);
      if (index < watched.size() && watched[index]) {
        visit(section, relocation, table.symbols[index].name);
      }
    }
  }
}

std::vector<CallSite> object_call_sites(const ElfFile& elf, const SymbolTable& table) {
  std::vector<CallSite> sites;
  const FunctionIndex functions(table, true);
  for_each_watched_relocation(
      elf, SHT_SYMTAB, table, is_watched_function,
      [&](const ElfSection& list, const Elf64_Rela& relocation, std::string_view callee) {
        const ElfSection& target = elf.section(list.sh_info);
        if ((target.sh_flags & SHF_ALLOC) == 0) return;
        CallSite site{std::string(callee), functions.name_at(list.sh_info, relocation.r_offset)};
        if (target.is_code()) {
          const std::uint64_t size = std::min(relocation.r_offset, kArgumentLookBack);
          // The linker fills in the distance.
          const std::string code =
              elf.content(target).read(relocation.r_offset - size, size, "a relocation") +
              std::string(4, '\0');
          if (const auto use = reference_at(code, size))
            site.arguments = arguments_of(callee, code, *use);
        }
        sites.push_back(std::move(site));
      });
  return sites;
}

// Calls `visit(block, its address, reference in it, target)` for each distance in the code that
// leads to one of `targets`. It tries every byte, and decodes only where four of them lead there.
template <class Visit>
void scan_references(const ElfFile& elf, const ElfSection& section, const NamedAddresses& targets,
                     const Visit& visit) {
  if (targets.empty()) return;
  std::vector<bool> maybe(1 << 16);
  for (const auto& target : targets) maybe[target.first & 0xffff] = true;
  const ByteSource code = elf.content(section);
  for (std::uint64_t start = 0; start < code.size(); start += kCodeBlock) {
    const std::uint64_t lead = std::min(start, kArgumentLookBack);
    const std::string block = code.read_up_to(start - lead, lead + kCodeBlock + 3);
    const std::uint64_t base = section.sh_addr + start - lead;
    for (std::size_t at = std::max<std::size_t>(lead, 2); at + 4 <= block.size(); ++at) {
      const std::uint64_t address = base + at + 4 + load<std::int32_t>(block, at);
      if (!maybe[address & 0xffff]) continue;
      const auto target = targets.find(address);
      if (target == targets.end()) continue;
      if (const auto use = reference_at(block, at)) visit(block, base, *use, target->second);
    }
  }
}

bool is_plt(const ElfSection& section) {
  return section.name.starts_with(".plt");
}

// The stubs that jump through `slots`.
NamedAddresses plt_stubs(const ElfFile& elf, const NamedAddresses& slots) {
  NamedAddresses stubs;
  const auto add = [&](std::string_view code, std::uint64_t base, const CodeReference& jump,
                       auto name) { stubs[base + plt_stub_start(code, jump)] = name; };
  for (const ElfSection& section : elf.sections()) {
    if (section.is_code() && is_plt(section)) scan_references(elf, section, slots, add);
  }
  return stubs;
}

std::vector<CallSite> linked_call_sites(const ElfFile& elf, const SymbolTable& named,
                                        const SymbolTable& dynamic) {
  std::vector<CallSite> sites;
  NamedAddresses targets;
  for_each_watched_relocation(
      elf, SHT_DYNSYM, dynamic, is_watched_function,
      [&](const ElfSection& /*list*/, const Elf64_Rela& relocation, std::string_view callee) {
        const bool in_data = ELF64_R_TYPE(relocation.r_info) == R_X86_64_64;
        if (in_data) sites.push_back({std::string(callee)});
        if (!in_data) targets[relocation.r_offset] = callee;
      });
  targets.merge(plt_stubs(elf, targets));
  for (const ElfSymbol& symbol : named.symbols) {
    if (symbol.is_function() && symbol.is_defined() && is_watched_function(symbol.name)) {
      targets[symbol.st_value] = symbol.name;
    }
  }
  if (targets.empty()) return sites;

  const FunctionIndex functions(named, false);
  const auto add = [&](std::string_view code, std::uint64_t base, const CodeReference& use,
                       auto callee) {
    sites.push_back({std::string(callee), functions.name_at(0, base + use.start),
                     arguments_of(callee, code, use)});
  };
  for (const ElfSection& section : elf.sections()) {
    if (section.is_code() && !is_plt(section)) scan_references(elf, section, targets, add);
  }
  return sites;
}

}  // namespace

std::set<std::string_view> called_through_loader(const ElfFile& elf,
                                                 const SymbolTable& dynamic_symbols,
                                                 const std::set<std::string_view>& functions) {
  NamedAddresses slots;
  for_each_watched_relocation(
      elf, SHT_DYNSYM, dynamic_symbols,
      [&](std::string_view name) { return functions.contains(name); },
      [&](const ElfSection& /*list*/, const Elf64_Rela& relocation, std::string_view name) {
        slots[relocation.r_offset] = name;
      });
  std::set<std::string_view> called;
  const auto add = [&](std::string_view /*code*/, std::uint64_t /*base*/, const CodeReference& use,
                       auto name) {
    if (use.is_call) called.insert(name);
  };
  // A PLT stub jumps through the slot, and so does each call under -fno-plt.
  for (const ElfSection& section : elf.sections()) {
    if (section.is_code()) scan_references(elf, section, slots, add);
  }
  return called;
}

std::vector<CallSite> find_call_sites(const ElfFile& elf, const SymbolTable& all_symbols,
                                      const SymbolTable& dynamic_symbols) {
  if (elf.header().e_type == ET_REL) return object_call_sites(elf, all_symbols);
  const bool stripped = all_symbols.symbols.empty();
  return linked_call_sites(elf, stripped ? dynamic_symbols : all_symbols, dynamic_symbols);
}

}  // namespace cuda_doctor::binaries
