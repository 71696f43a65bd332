#include "watch/rules/commands.h"

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "util/files.h"

namespace cuda_doctor::watch::commands_test {

// Flags that name no input, between the words that do.
Words among_flags(const std::string& program, const std::vector<Words>& parts) {
  const std::vector<Words> flags = {
      {"-O2"}, {"-I", "a.o"}, {"-DNAME=b.cpp"}, {"-g"}, {"-MF", "x.d"}};
  Words words = {program};
  for (const Words& part : parts) {
    for (const Words& flag : *rc::gen::container<std::vector<Words>>(rc::gen::elementOf(flags)))
      words.insert(words.end(), flag.begin(), flag.end());
    words.insert(words.end(), part.begin(), part.end());
  }
  return words;
}

TEST_CASE("a command's products are found among any flags") {
  const TempDir folder;
  const std::string source = "größe 1.cpp";
  for (const std::string& name : Words{source, "a.o", "libb.a"}) write_file(folder / name, "");
  const auto products = [&](const std::vector<Words>& parts) {
    const auto program = *rc::gen::element<std::string>("g++", "/usr/bin/clang++-19", "nvcc");
    return products_of({.directory = folder.path(), .arguments = among_flags(program, parts)});
  };
  CHECK(rc::check([&] {
    const std::vector<Product> compiled = products({{"-c"}, {source}, {"-o", "out.o"}});
    RC_ASSERT(compiled.size() == 1U);
    RC_ASSERT(compiled[0].path == (folder / "out.o").string());
    RC_ASSERT(compiled[0].compiles.size() == 1U);
    RC_ASSERT(compiled[0].compiles[0].entry.command.file == (folder / source).string());

    const std::vector<Product> linked =
        products({{"a.o"}, {"-L."}, {"-lb"}, {"-lm"}, {"-o", "app"}});
    RC_ASSERT(linked.size() == 1U);
    RC_ASSERT(linked[0].compiles.empty());
    RC_ASSERT(linked[0].inputs == (Words{folder / "a.o", folder / "libb.a"}));

    RC_ASSERT(products({{source}, {"-E"}}).empty());
  }));
}

TEST_CASE("programs are known by their names, and a build by its folder") {
  CHECK(role_of("/usr/bin/x86_64-linux-gnu-g++-12") == Role::compiler);
  CHECK(role_of("llvm-ar-19") == Role::tool);
  CHECK(role_of("tar") == Role::none);
  CHECK(archive_of({.directory = "/b", .arguments = {"ar", "qc", "liba.a", "a.o"}}) == "/b/liba.a");
  CHECK(archive_of({.directory = "/b", .arguments = {"ar", "t", "liba.a"}}).empty());
  CHECK(folder_of_build({.directory = "/b", .arguments = {"make", "-C", "x", "-Cy"}}) == "/b/x/y");
  CHECK(folder_of_build({.directory = "/b", .arguments = {"ninja", "--version"}}).empty());
}

}  // namespace cuda_doctor::watch::commands_test
