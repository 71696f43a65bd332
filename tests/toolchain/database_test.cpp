#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "toolchain/compile_database.h"
#include "util/error.h"
#include "util/json.h"
#include "util/text.h"

namespace cuda_doctor::database_test {

Json entry(const std::string& file, const std::string& command,
           const std::string& directory = "/b") {
  return {{"directory", directory}, {"file", file}, {"command", command}};
}

DatabaseEntry only_entry(const std::string& file, const std::string& command) {
  const auto entries =
      parse_compile_database(Json::array({entry(file, command)}).dump(), "/b/db.json");
  REQUIRE(entries.size() == 1);
  return entries[0];
}

TEST_CASE("a database lists each compilation once, without launchers and links") {
  const Json database = {
      entry("../a.cu",
            "echo ../a.cu && sccache ../k/nvcc -c ../a.cu -o CMakeFiles/lib.dir/a.o && touch done"),
      entry("../a.cu", "../k/nvcc -c ../a.cu -o CMakeFiles/lib.dir/a.o"),
      entry("b.cpp", "nvcc -c b.cpp"),
      entry("c.cu", "clang++ -c c.cu"),
      entry("/d.cu", "nvcc -I. -c /d.cu", "/debug"),
      entry("/d.cu", "nvcc -I. -c /d.cu", "/release"),
      entry("a.o", "nvcc -shared a.o -o lib.so"),
      entry("e.f90", "gfortran -c e.f90"),
      entry("config.in", "python3 generate.py config.in"),
      entry("all", "")};
  const auto entries = parse_compile_database("\xEF\xBB\xBF" + database.dump(), "/b/db.json");
  REQUIRE(entries.size() == 5);
  CHECK(entries[0].command.file == "/a.cu");
  CHECK(entries[0].command.arguments[0] == "/b/../k/nvcc");
  CHECK(entries[0].target == "/b/CMakeFiles/lib.dir");
  CHECK(entries[1].compiler == Compiler::nvcc_as_host);
  CHECK(entries[2].compiler == Compiler::clang);
}

TEST_CASE("an unknown program is not taken for the host compiler") {
  CHECK(only_entry("a.cu", "own-launcher /k/nvcc -c a.cu").compiler == Compiler::nvcc);
  CHECK(only_entry("a.cu", "own-wrapper -c a.cu").compiler == Compiler::unsupported);
  CHECK(only_entry("a.cu", "x86_64-linux-gnu-g++-12 -c a.cu").compiler == Compiler::host);
  CHECK(only_entry("a.cpp", "kokkos_launch_compiler nvcc_wrapper g++ g++ -c a.cpp").compiler ==
        Compiler::unsupported);
  CHECK(only_entry("a.cpp", "nvc++ -stdpar=gpu -c a.cpp").compiler == Compiler::unsupported);
  CHECK_FALSE(only_entry("a.cpp", "cp a.cpp b.cpp").problem.empty());
}

TEST_CASE("a source of any suffix is checked or has a problem") {
  CHECK(only_entry("a.gen", "g++ -x c++ -c a.gen").problem.empty());
  CHECK(only_entry("a.cppm", "clang++ @absent.modmap -c a.cppm").problem.empty());
  CHECK_FALSE(only_entry("a.gen", "g++ -c a.gen").problem.empty());
  CHECK_FALSE(only_entry("a.gen", "g++ @absent.rsp -c a.gen").problem.empty());
}

TEST_CASE("after a cd, the source is the one that the compiler is given") {
  CHECK(only_entry("a.cu", "cd x && nvcc -c a.cu").command.file == "/b/x/a.cu");
  CHECK(only_entry("x/a.cu", "cd x && nvcc -c a.cu").command.file == "/b/x/a.cu");
}

TEST_CASE("targets are told by short object folders, and by configuration") {
  CHECK(only_entry("a.cu", "nvcc -c a.cu -o .o/37e2d702/b2a0723f.o").target == "/b/.o/37e2d702");
  CHECK(only_entry("a.cpp", R"(g++ -DCMAKE_INTDIR=\"Debug\" -c a.cpp -o l.dir/Debug/a.o)").target ==
        "/b/l.dir/Debug");
}

TEST_CASE("an object's path may be unquoted") {
  Json item = entry("a.cpp", "g++ -o my lib/l.dir/a.o -c a.cpp");
  item["output"] = "/b/my lib/l.dir/a.o";
  CHECK(parse_compile_database(Json::array({item}).dump(), "db").at(0).target == "/b/my lib/l.dir");
}

TEST_CASE("no command makes an entry for a CUDA file vanish") {
  CHECK(rc::check([](const std::string& rest) {
    const Json database = Json::array({entry("a.cu", "nvcc a.cu " + rest)});
    const auto entries = parse_compile_database(dump_json(database), "db.json");
    RC_ASSERT_FALSE(entries.empty());
    RC_ASSERT(entries[0].command.file == "/b/a.cu");
    RC_ASSERT_THROWS_AS(parse_compile_database("{" + rest, "db.json"), Error);
  }));
}

}  // namespace cuda_doctor::database_test
