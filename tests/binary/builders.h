#pragma once

#include <elf.h>
#include <lz4.h>
#include <zstd.h>

#include <string>
#include <vector>

#include "binary/fatbin.h"

// Writes small files of the formats that src/binary reads.
namespace cuda_doctor::binaries::builders {

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
void put(std::string& bytes, std::size_t offset, T value) {
  bytes.replace(offset, sizeof value, bytes_of(value));
}

// Laid out as ptxas does: names first, section headers last. One device function is added.
inline std::string cubin(const std::vector<std::string>& kernels, std::size_t code_size = 0) {
  const std::string opening("\0.shstrtab\0.strtab\0.symtab\0", 27);
  std::string section_names = opening + ".text.helper" + '\0';
  std::string names = opening;
  std::string symbols = bytes_of(Elf64_Sym{});
  const auto add_function = [&](const std::string& name, unsigned char flags) {
    symbols += bytes_of(Elf64_Sym{Elf64_Word(names.size()), STT_FUNC, flags, 1});
    names += name + '\0';
  };
  add_function("helper", 0);
  for (const std::string& kernel : kernels) {
    section_names += ".nv.constant0." + kernel + '\0';
    add_function(kernel, 0x10);
  }
  std::string file(sizeof(Elf64_Ehdr), '\0');
  std::string headers = bytes_of(Elf64_Shdr{});
  const auto add_section = [&](Elf64_Word name, Elf64_Word type, const std::string& content) {
    headers += bytes_of(Elf64_Shdr{name, type, 0, 0, file.size(), content.size(), 2});
    file += content;
  };
  add_section(1, SHT_STRTAB, section_names);
  add_section(11, SHT_STRTAB, names);
  add_section(19, SHT_SYMTAB, symbols);
  file.append(code_size, 'x');
  put(file, 0,
      Elf64_Ehdr{.e_ident = {0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB},
                 .e_type = ET_EXEC,
                 .e_machine = EM_CUDA,
                 .e_shoff = file.size(),
                 .e_shentsize = sizeof(Elf64_Shdr),
                 .e_shnum = 4,
                 .e_shstrndx = 1});
  return file + headers;
}

inline std::string compress(const std::string& data, Codec codec) {
  if (codec == Codec::none) return data;
  std::string packed(data.size() * 2 + 128, '\0');
  packed.resize(
      codec == Codec::zstd
          ? ZSTD_compress(packed.data(), packed.size(), data.data(), data.size(), 1)
          : LZ4_compress_default(data.data(), packed.data(), int(data.size()), int(packed.size())));
  return packed;
}

inline std::string entry(std::uint16_t kind, std::uint32_t sm, const std::string& data, Codec codec,
                         std::uint64_t flags = 0) {
  std::string payload = compress(data, codec);
  std::string header(72, '\0');
  put(header, 0, kind);
  put(header, 4, std::uint32_t(header.size()));
  put(header, 24, std::uint32_t{0x0008'0004});  // PTX 8.4
  put(header, 28, sm);
  if (codec != Codec::none) {
    flags |= codec == Codec::zstd ? 0x8000 : 0x2000;
    put(header, 16, std::uint32_t(payload.size()));
    put(header, 56, std::uint64_t{data.size()});
  }
  put(header, 40, flags);
  payload.resize((payload.size() + 7) / 8 * 8);
  put(header, 8, std::uint64_t{payload.size()});
  return header + payload;
}

inline std::string container(const std::string& entries) {
  return bytes_of(std::uint64_t{0x0010'0001'BA55ED50}) + bytes_of(std::uint64_t{entries.size()}) +
         entries;
}

inline std::string ar_member(const std::string& name, const std::string& content) {
  return fmt::format("{}{:<10}`\n{}{}", name + std::string(48 - name.size(), ' '), content.size(),
                     content, content.size() % 2 == 1 ? "\n" : "");
}

}  // namespace cuda_doctor::binaries::builders
