#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "toolchain/compile_database.h"
#include "toolchain/nvcc_steps.h"
#include "toolchain/scan_flags.h"
#include "toolchain/shell_words.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

namespace cuda_doctor::command_lines_test {

using Words = std::vector<std::string>;

std::vector<NvccOption> parse(const std::string& line) {
  return parse_nvcc_options(split(line, ' '), ".");
}

TEST_CASE("any words come back from a shell line") {
  CHECK(rc::check([](const Words& words) {
    RC_PRE(!words.empty());
    const ShellLine line = split_shell_line(shell_join(words));
    RC_ASSERT(line.commands == std::vector<Words>{words});
    RC_ASSERT_FALSE(line.needs_shell);
  }));
}

TEST_CASE("a shell line is split, never run") {
  const ShellLine line = split_shell_line(R"(cd "a b" && cc -DA=\"x\" "-DB=$V" 2>&1 > log)",
                                          [](const std::string& name) { return name + "!"; });
  CHECK(line.commands == std::vector<Words>{{"cd", "a b"}, {"cc", "-DA=\"x\"", "-DB=V!"}});
  CHECK(split_shell_line("cc `id`").needs_shell);
  CHECK(split_shell_line("cc \"$(id)\"").needs_shell);
}

TEST_CASE("a response file may have a byte-order mark and CRLF") {
  CHECK(split_response_file("\xEF\xBB\xBF-I\"a b\"\r\n-D'c'\r\n", false) ==
        Words{"-Ia b", "-D'c'"});
}

TEST_CASE("parsing nvcc options loses no word") {
  const Words vocabulary = {"-D",  "-DA=1,B", "-Xcompiler", "-arch=sm_80", "-Werror", "-m64",
                            "-O3", "-mavx",   "a.cu",       "--compile",   "-",       ""};
  CHECK(rc::check([&] {
    const auto words = *rc::gen::container<Words>(rc::gen::elementOf(vocabulary));
    RC_ASSERT(words_of(parse_nvcc_options(words, ".")) == words);
  }));
}

TEST_CASE("nvcc options are known by their short names") {
  const auto options = parse("--gpu-architecture sm_80 -lineinfo -lm -mavx2 -I=/a -Werror reorder");
  Words seen;
  for (const NvccOption& option : options) seen.push_back(option.name + "|" + option.value);
  CHECK(seen == Words{"-arch|sm_80", "-lineinfo|", "-l|m", "-mavx2|", "-I|/a", "-Werror|reorder"});
  CHECK(defined_macros(parse(R"(-DA=1,B -D C=x\,y -UB -Xcompiler -DE)")) ==
        Words{"A=1", "C=x,y", "E"});
}

TEST_CASE("options files nest, up to a limit") {
  const TempDir folder;
  write_file(folder / "outer", "-DA -optf inner");
  write_file(folder / "inner", "-DB");
  CHECK(words_of(parse_nvcc_options({"--options-file", "outer"}, folder.path())) ==
        Words{"-DA", "-DB"});
  write_file(folder / "inner", "-optf outer");
  CHECK_THROWS_AS(parse_nvcc_options({"-optf=outer"}, folder.path()), Error);
}

TEST_CASE("a scan keeps what the code means and drops what is written") {
  const auto options =
      parse("-c a.cu -o a.o -G -dc -MD -Xcompiler -MF -Xcompiler a.d,-fPIC -std=c++17");
  CHECK(words_of(nvcc_options_for_scan(options)) ==
        Words{"-D=__CUDACC_DEBUG__", "-rdc=true", "-Xcompiler=-fPIC", "-std=c++17"});
}

TEST_CASE("a dry run gives steps, and tells when one takes a value from the environment") {
  const NvccSteps steps = parse_nvcc_steps(
      "#$ CICC_PATH=/k/bin\n#$ \"$CICC_PATH/cicc\" -arch compute_80 \"a b.ii\"\n"
      "#$ fatbinary \"--image3=kind=elf,sm=90a,file=x\" \"--image3=kind=ptx,sm=80,file=y\"\n");
  CHECK(steps.steps.at(0).arguments == Words{"/k/bin/cicc", "-arch", "compute_80", "a b.ii"});
  CHECK(embedded_images(steps) == Words{"sm_90a", "compute_80"});
  CHECK(steps.repeatable);
  CHECK_FALSE(parse_nvcc_steps("#$ gcc -E -D \"A=$HOME\"").repeatable);
}

TEST_CASE("a database lists each compilation once, without launchers and links") {
  const auto entry = [](const char* file, const char* command) {
    return Json{{"directory", "/b"}, {"file", file}, {"command", command}};
  };
  const Json database = {
      entry("../a.cu", "sccache ../k/nvcc -c ../a.cu -o CMakeFiles/lib.dir/a.o && touch done"),
      entry("../a.cu", "../k/nvcc -c ../a.cu -o CMakeFiles/lib.dir/a.o"),
      entry("b.cpp", "nvcc -c b.cpp"),
      entry("c.cu", "clang++ -c c.cu"),
      entry("a.o", "nvcc -shared a.o -o lib.so"),
      entry("all", "")};
  const auto entries = parse_compile_database("\xEF\xBB\xBF" + database.dump(), "/b/db.json");
  REQUIRE(entries.size() == 3);
  CHECK(entries[0].command.file == "/a.cu");
  CHECK(entries[0].command.arguments[0] == "/b/../k/nvcc");
  CHECK(entries[0].target == "/b/CMakeFiles/lib.dir");
  CHECK(entries[1].compiler == Compiler::nvcc_as_host);
  CHECK(entries[2].compiler == Compiler::unsupported);
}

TEST_CASE("an unknown program is not taken for the host compiler") {
  const auto compiler_of = [](const std::string& line) {
    return describe_command({"/b", "/b/a.cu", split(line, ' ')}).compiler;
  };
  CHECK(compiler_of("own-launcher /k/nvcc -c a.cu") == Compiler::nvcc);
  CHECK(compiler_of("own-wrapper -c a.cu") == Compiler::unsupported);
  CHECK(compiler_of("x86_64-linux-gnu-g++-12 -c a.cu") == Compiler::host);
}

TEST_CASE("any command in a database is read or refused with a message") {
  CHECK(rc::check([](const std::string& command) {
    const Json database = {{{"directory", "/b"}, {"file", "a.cu"}, {"command", "nvcc " + command}}};
    RC_ASSERT(parse_compile_database(dump_json(database), "db.json").size() <= 1U);
    RC_ASSERT_THROWS_AS(parse_compile_database("{" + command, "db.json"), Error);
  }));
}

}  // namespace cuda_doctor::command_lines_test
