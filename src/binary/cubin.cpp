#include "binary/cubin.h"

#include <re2/re2.h>

#include <algorithm>

#include "binary/elf_file.h"
#include "util/text.h"

namespace cuda_doctor::binaries {
namespace {

using namespace std::string_view_literals;

constexpr unsigned char kEntryPointFlag = 0x10;
constexpr int kOldCubinAbi = 7;

Arch cubin_arch(const ElfFile& elf) {
  const std::uint32_t flags = elf.header().e_flags;
  if (elf.header().e_ident[EI_ABIVERSION] <= kOldCubinAbi) {
    return {int(flags & 0xff), (flags & 0x800) != 0 ? 'a' : '\0'};
  }
  const ElfSection* compat = elf.find(".nv.compat");
  const bool one_gpu = (flags & 8) != 0 || (compat && contains(elf.read(*compat), "\2\x09\1\0"sv));
  return {int((flags >> 8) & 0xff), one_gpu ? 'a' : '\0'};
}

std::optional<Release> cubin_toolkit(const ElfFile& elf) {
  static const RE2 kRelease(R"(release (\d{1,2})\.(\d{1,2}))");
  const ElfSection* note = elf.find(".note.nv.tkinfo");
  Release release;
  if (note && RE2::PartialMatch(elf.read(*note), kRelease, &release.major, &release.minor)) {
    return release;
  }
  const std::uint32_t version = elf.header().e_version;  // 124 for CUDA 12.4, in the old ABI
  if (version < 80 || version > 129) return std::nullopt;
  return Release{int(version / 10), int(version % 10)};
}

// Whether machine code sets up its stack and then exits or traps. Since sm_70 an instruction has 16
// bytes, which start with its opcode and predicate; before, 8, and every fourth is no instruction.
bool is_idle_code(std::string_view code, int sm) {
  constexpr std::uint16_t kEnds[] = {0x794d, 0x795c};
  constexpr std::uint16_t kOpenings[] = {0x7a02, 0x7b82, 0x7624, 0xf389, 0x7918};
  constexpr std::uint64_t kOldEnds[] = {0xe300'0000'0007'000f};
  constexpr std::uint64_t kOldOpenings[] = {0x4c98'0780'0087'0001, 0x50b0'0000'0007'0f00};
  const auto has = [](const auto& list, auto value) { return std::ranges::count(list, value) > 0; };
  for (std::size_t at = 0; at + 8 <= code.size(); at += sm >= 70 ? 16 : 8) {
    if (sm < 70 && at % 32 == 0) continue;
    const auto word = load<std::uint64_t>(code, at);
    if (sm >= 70 ? has(kEnds, std::uint16_t(word)) : has(kOldEnds, word)) return true;
    if (sm >= 70 ? !has(kOpenings, std::uint16_t(word)) : !has(kOldOpenings, word)) return false;
  }
  return false;
}

bool is_idle_kernel(const ElfFile& elf, const ElfSymbol& kernel, int sm) {
  constexpr std::uint64_t kLongest = 384;  // with the padding at its end
  if (kernel.st_size > kLongest || kernel.section >= elf.sections().size()) return false;
  const ByteSource code = elf.content(elf.section(kernel.section));
  return is_idle_code(code.read_up_to(kernel.st_value, kernel.st_size), sm);
}

// The names between the ELF header and the string table, which starts with the same words.
std::optional<std::string_view> leading_section_names(ImageReader& reader) {
  constexpr std::string_view kOpening = "\0.shstrtab\0.strtab\0"sv;
  constexpr std::size_t kStart = sizeof(Elf64_Ehdr);
  constexpr std::size_t kBlock = 128 << 10;  // what zstd unpacks at a time
  constexpr std::size_t kLongest = 64 << 20;
  std::string_view start = reader.first(kBlock);
  if (!start.starts_with(ELFMAG) || start.size() < kStart) return std::nullopt;
  if (!start.substr(kStart).starts_with(kOpening)) return std::nullopt;
  for (std::size_t from = kStart + 1; start.size() < kLongest;) {
    const void* end =
        memmem(start.data() + from, start.size() - from, kOpening.data(), kOpening.size());
    if (end != nullptr)
      return std::string_view(start.data() + kStart, static_cast<const char*>(end));
    const std::size_t seen = start.size();
    from = seen - kOpening.size() + 1;
    start = reader.first(seen + std::max(kBlock, seen / 4 / kBlock * kBlock));
    if (start.size() == seen) break;
  }
  return std::nullopt;
}

}  // namespace

ImageContent read_cubin(const ByteSource& source) {
  const ElfFile elf(source);
  ImageContent content{.toolkit = cubin_toolkit(elf), .arch = cubin_arch(elf)};
  const SymbolTable table = elf.symbols(SHT_SYMTAB);
  for (const ElfSymbol& symbol : table.symbols) {
    if (!symbol.is_function() || !symbol.is_defined()) continue;
    content.has_code = true;
    if ((symbol.st_other & kEntryPointFlag) == 0) continue;
    content.kernels.emplace_back(symbol.name);
    if (is_idle_kernel(elf, symbol, content.arch.sm))
      content.idle_kernels.emplace_back(symbol.name);
  }
  return content;
}

std::optional<ImageContent> skim_cubin(ImageReader& reader) {
  constexpr std::string_view kParameters = ".nv.constant0.";
  std::optional<std::string_view> names = leading_section_names(reader);
  if (!names) return std::nullopt;
  ImageContent content;
  while (!names->empty()) {
    const std::string_view name = names->substr(0, names->find('\0'));
    content.has_code |= name.starts_with(".text.");
    if (name.starts_with(kParameters))
      content.kernels.emplace_back(name.substr(kParameters.size()));
    names->remove_prefix(std::min(names->size(), name.size() + 1));
  }
  return content;
}

}  // namespace cuda_doctor::binaries
