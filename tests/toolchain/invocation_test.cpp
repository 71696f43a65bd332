#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "toolchain/languages.h"
#include "toolchain/scan_flags.h"
#include "util/error.h"
#include "util/text.h"

namespace cuda_doctor::invocation_test {

Invocation parse(const std::string& line, Dialect dialect = Dialect::nvcc) {
  return Invocation::parse(dialect, "cc", split(line, ' '), ".");
}

TEST_CASE("parsing options loses no word") {
  const Words vocabulary = {"-D",        "-DA=1,B", "-Xcompiler", "-arch=sm_80", "-Werror",
                            "-m64",      "-Xclang", "-O3",        "-mavx",       "a.cu",
                            "--compile", "-",       "",           "-include"};
  CHECK(rc::check([&] {
    const auto words = *rc::gen::container<Words>(rc::gen::elementOf(vocabulary));
    RC_ASSERT(words_of(parse_options(*rc::gen::element(Dialect::nvcc, Dialect::host), words)) ==
              words);
  }));
}

TEST_CASE("any word gets through nvcc to the host compiler") {
  CHECK(rc::check([] {
    const auto word = *rc::gen::nonEmpty(
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a-=, '$"))));
    RC_ASSERT(host_words_of(parse_options(Dialect::nvcc, {for_host_compiler(word)}).at(0)) ==
              Words{word});
  }));
}

TEST_CASE("nvcc options are known by their short names") {
  Words seen;
  const Invocation invocation =
      parse("--gpu-architecture sm_80 -lineinfo -lm -mavx2 -I=/a -Werror reorder");
  for (const Option& option : invocation.options) seen.push_back(option.name + "|" + option.value);
  CHECK(seen == Words{"-arch|sm_80", "-lineinfo|", "-l|m", "-mavx2|", "-I|/a", "-Werror|reorder"});
  CHECK(parse(R"(-DA=1,B -D C=x\,y -UB -Xcompiler -DE)").macros() == Words{"E", "A=1", "C=x,y"});
  CHECK(parse("-DA=1,B -D C -UC", Dialect::host).macros() == Words{"A=1,B"});
}

TEST_CASE("response files nest, up to a limit, and the host compiler's are read too") {
  const TempDir folder;
  write_file(folder / "outer", "-DA -optf inner");
  write_file(folder / "inner", "-DB -Xcompiler @host");
  write_file(folder / "host", "-fpack-struct");
  const Invocation invocation =
      Invocation::parse(Dialect::nvcc, "", {"--options-file", "outer"}, folder.path());
  CHECK(invocation.flags() == Words{"-DA", "-DB", "-Xcompiler=-fpack-struct"});
  CHECK(invocation.files_read.size() == 3);
  write_file(folder / "inner", "-optf outer");
  CHECK_THROWS_AS(Invocation::parse(Dialect::nvcc, "", {"-optf=outer"}, folder.path()), Error);
}

TEST_CASE("a scan keeps what the code means and drops what is written") {
  CHECK(for_scan(parse("-c a.cu -o a.o -G -dc -MD -Xcompiler -MF -Xcompiler a.d,-fPIC -std=c++17"))
            .flags() == Words{"-Xcompiler=-fPIC", "-std=c++17", "-D__CUDACC_DEBUG__", "-rdc=true"});
  CHECK(for_scan(
            parse("-dlto -rdc=false --brief-diagnostics true -gencode arch=compute_80,code=lto_80"))
            .flags() == Words{"-gencode", "arch=compute_80,code=compute_80", "-rdc=true"});
  CHECK(for_scan(parse("-Xclang -include-pch -Xclang p.pch -Xclang -include -Xclang p.h -flto "
                       "-fwhole-program-vtables "
                       "-gsplit-dwarf -include a.cpp -fshort-enums -o a.o -c b.cpp",
                       Dialect::host))
            .flags() ==
        Words{"-Xclang", "-include", "-Xclang", "p.h", "-include", "a.cpp", "-fshort-enums"});
}

TEST_CASE("gcc's -x holds for the inputs after it, and nvcc's for all") {
  CHECK(language_of(parse("-x c++ a.gen", Dialect::host), "a.gen") == Language::cxx);
  CHECK(language_of(parse("a.c -x c++ b.gen", Dialect::host), "a.c") == Language::c);
  CHECK(language_of(parse("-x c -x none a.cppm", Dialect::host), "a.cppm") == Language::cxx_module);
  CHECK(language_of(parse("a.cpp -x cu"), "a.cpp") == Language::cuda);
}

}  // namespace cuda_doctor::invocation_test
