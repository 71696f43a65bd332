#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "binary/ar_archive.h"
#include "binary/builders.h"
#include "binary/elf_linkage.h"
#include "binary/loader_cache.h"
#include "binary/x86_arguments.h"

namespace cuda_doctor::binaries::host_file_tests {

using namespace builders;
using namespace std::string_literals;

TEST_CASE("a static library gives back its members, whichever way their names are stored") {
  CHECK(rc::check([](const std::vector<std::string>& contents) {
    std::string long_names;
    std::string body;
    const auto name_of = [](std::size_t index) { return fmt::format("{} é.o", index); };
    for (std::size_t index = 0; index < contents.size(); ++index) {
      const std::string name = name_of(index);
      if (index % 3 == 0) body += ar_member(name.substr(0, 12) + "/", contents[index]);
      if (index % 3 == 1) body += ar_member(fmt::format("/{}", long_names.size()), contents[index]);
      if (index % 3 == 2)
        body += ar_member(fmt::format("#1/{}", name.size()), name + contents[index]);
      long_names += name + "/\n";
    }
    const std::string bytes =
        "!<arch>\n" + ar_member("/", "index") + ar_member("//", long_names) + body;
    const auto members = read_static_library(ByteSource(bytes));
    RC_ASSERT(members.size() == contents.size());
    for (std::size_t index = 0; index < contents.size(); ++index) {
      RC_ASSERT(members[index].name == name_of(index));
      RC_ASSERT(members[index].content->read_all("") == contents[index]);
    }
  }));
}

TEST_CASE("no range passes the end, even where its sum overflows") {
  CHECK(rc::check([](const std::string& bytes, std::int8_t offset, std::int8_t size) {
    const bool inside = offset >= 0 && size >= 0 && offset + size <= std::ssize(bytes);
    const auto read = [&] {
      return ByteSource(bytes).read(std::int64_t{offset}, std::int64_t{size}, "x");
    };
    if (inside) RC_ASSERT(read() == bytes.substr(std::int64_t{offset}, std::int64_t{size}));
    if (!inside) RC_ASSERT_THROWS_AS(read(), Error);
  }));
}

TEST_CASE("an ELF file that is cut anywhere is refused") {
  const std::string bytes = cubin({"a"});
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    CHECK_THROWS_AS(ElfFile(ByteSource(std::string_view(bytes).substr(0, size))), Error);
  }
}

TEST_CASE("this program is an executable that needs the C library") {
  const ElfFile elf(ByteSource::open("/proc/self/exe"));
  const Linkage linkage = read_linkage(elf, elf.symbols(SHT_DYNSYM));
  CHECK(module_kind(elf) == ModuleKind::executable);
  CHECK(std::ranges::count(linkage.needed, "libc.so.6") == 1);
  CHECK(linkage.needed_versions.at("libc.so.6").at(0).starts_with("GLIBC_"));
  CHECK(std::ranges::count(linkage.imports, "__libc_start_main") == 1);
}

TEST_CASE("the loader's cache maps names to paths") {
  std::string bytes = "glibc-ld.so.cache1.1" + std::string(28 + 24, '\0') + "/lib/liba.so.1\0"s;
  put(bytes, 20, 1);
  put(bytes, 52, 72 + 5);
  put(bytes, 56, 72);
  CHECK(read_loader_cache(bytes).at("liba.so.1") == std::vector{"/lib/liba.so.1"s});
  put(bytes, 20, 2);
  CHECK_THROWS_AS(read_loader_cache(bytes), Error);
}

TEST_CASE("an argument is a constant only if nothing can change it before the call") {
  const std::string set_edi = "\xbf\x0b\0\0\0"s;
  CHECK(constant_arguments(set_edi)[0] == 11);
  CHECK(constant_arguments(set_edi + "\x48\x8d\x74\x24\x10")[0] == 11);  // lea rsi
  CHECK(constant_arguments("\x45\x31\xc9")[5] == 0);                     // xor r9d, r9d
  CHECK_FALSE(constant_arguments(set_edi + "\x89\xdf")[0]);              // mov edi, ebx
  CHECK_FALSE(constant_arguments(set_edi + "\xe8\x10\x20\0\0"s)[0]);     // another call
  CHECK_FALSE(constant_arguments(set_edi + "\xf3\x48\xab")[0]);          // rep stos
  CHECK_FALSE(constant_arguments("\x74\x05" + set_edi)[0]);              // a jump past it
}

}  // namespace cuda_doctor::binaries::host_file_tests
