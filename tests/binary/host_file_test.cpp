#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <algorithm>

#include "binary/ar_archive.h"
#include "binary/builders.h"
#include "binary/elf_linkage.h"
#include "binary/loader_cache.h"
#include "binary/pe_file.h"

namespace cuda_doctor::binaries::host_file_tests {

using namespace builders;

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
        "!<arch>\n" + ar_member("/", std::string(4, '\0')) + ar_member("//", long_names) + body;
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
  CHECK(linkage.imports_symbol("__libc_start_main"));
}

TEST_CASE("a Windows file gives back its imports, or is refused if cut") {
  CHECK(rc::check([](const std::vector<std::uint16_t>& numbers, bool delayed) {
    constexpr std::uint32_t kAddress = 0x1000;
    const std::size_t record = delayed ? 32 : 20;
    std::vector<std::string> names;
    std::string section(record * (numbers.size() + 1), '\0');
    for (const std::uint16_t number : numbers) {
      put(section, record * names.size() + (delayed ? 4 : 12),
          std::uint32_t(kAddress + section.size()));
      names.push_back(fmt::format("cublas64_{}.dll", number));
      section += names.back() + '\0';
    }
    std::string bytes = "MZ" + std::string(510, '\0');
    put(bytes, kPeHeaderPointer, std::uint32_t{64});
    put(bytes, 64, std::uint64_t{0x0001'8664'0000'4550});
    put(bytes, 84, std::array<std::uint16_t, 3>{240, 0x2000, 0x20b});
    put(bytes, 88 + 108, std::uint32_t{16});
    put(bytes, 88 + 112 + (delayed ? 104 : 8), kAddress);
    const auto size = std::uint32_t(section.size());
    put(bytes, 88 + 240 + 8, std::array<std::uint32_t, 4>{size, kAddress, size, 512});
    bytes += section;
    const PeFile file = read_pe_file(ByteSource(bytes));
    RC_ASSERT(file.is_library);
    RC_ASSERT(file.imports == names);
    bytes.resize(*rc::gen::inRange<std::size_t>(0, bytes.size()));
    RC_ASSERT_THROWS_AS(read_pe_file(ByteSource(bytes)), Error);
  }));
}

TEST_CASE("the loader's cache gives each name its paths in order, or is refused if cut") {
  CHECK(rc::check([](const std::vector<bool>& in_usr) {
    std::map<std::string, std::vector<std::string>> expected;
    std::string bytes = "glibc-ld.so.cache1.1" + std::string(28 + 24 * in_usr.size(), '\0');
    put(bytes, 20, std::uint32_t(in_usr.size()));
    for (std::size_t index = 0; index < in_usr.size(); ++index) {
      const std::string folder = in_usr[index] ? "/usr/lib/" : "/lib/";
      const std::string name = fmt::format("liba.so.{}", *rc::gen::inRange(0, 5));
      put(bytes, 52 + 24 * index, std::uint32_t(bytes.size() + folder.size()));
      put(bytes, 56 + 24 * index, std::uint32_t(bytes.size()));
      bytes += folder + name + '\0';
      expected[name].push_back(folder + name);
    }
    RC_ASSERT(read_loader_cache(bytes) == expected);
    if (!in_usr.empty()) RC_ASSERT_THROWS_AS(read_loader_cache(bytes.substr(0, 60)), Error);
  }));
}

}  // namespace cuda_doctor::binaries::host_file_tests
