#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "compile/header_tests.h"
#include "compile/outcome.h"
#include "compile/ownership.h"

namespace cuda_doctor::compile_inputs_test {

TEST_CASE("every header that is tested by name is found") {
  CHECK(rc::check([] {
    const auto name = rc::gen::nonEmpty(
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab/.-_ "))));
    const auto names = *rc::gen::container<Words>(name);
    std::string source =
        "#define LIB_HAS_INCLUDE(x) __has_include(x)\n// __has_include(NOT_CODE)\n";
    for (const std::string& each : names) {
      source += *rc::gen::element("#if __has_include(<" + each + ">)\r\n",
                                  "# elif LIB_HAS_INCLUDE ( \"" + each + "\" )\n");
    }
    const HeaderTests tests = header_tests_in(source);
    RC_ASSERT(tests.names == names);
    RC_ASSERT(tests.are_all_named);
  }));
}

TEST_CASE("a header that a macro names cannot be known") {
  for (const char* source :
       {"#if __has_include(TUNING)", "#define HAVE(x) __has_include(x)", "#embed \"a.bin\""}) {
    CHECK_FALSE(header_tests_in(source).are_all_named);
  }
}

TEST_CASE("only errors at a line of source will be the same next time") {
  CHECK(Rejection{"a.cu(3): error: identifier \"y\" is undefined\n1 error detected"}
            .is_about_source());
  CHECK(Rejection{"a.cpp:3:7: error: expected ';'"}.is_about_source());
  CHECK_FALSE(Rejection{"g++: error: the licence server did not answer"}.is_about_source());
  CHECK_FALSE(Rejection{"a.cpp:3:7: error: x\na.cpp:4:1: fatal error: b.h: Input/output error"}
                  .is_about_source());
}

TEST_CASE("ptxas's status 255 is a refusal, and a shell's 139 a crash") {
  using End = ProcessResult::End;
  CHECK_THROWS_AS(
      output_or_throw("nvcc", {End::exited, 255, "ptxas error   : too much shared data"}),
      Rejection);
  CHECK_THROWS_AS(output_or_throw("nvcc", {End::exited, 139, "something"}), Error);
  CHECK_THROWS_AS(output_or_throw("nvcc", {End::timed_out, 3}), TimedOut);
}

TEST_CASE("a file is the project's unless it lies among the toolchain's headers") {
  const TempDir root;
  for (const char* file : {"kit/include/crt/host_defines.h", "mine/thrust/version.h"}) {
    fs::create_directories((root / file).parent_path());
    write_file(root / file, "");
  }
  SourcePaths paths(root.path());
  paths.add_search_folder("kit/include", true);
  paths.add_search_folder("mine", true);
  paths.add_search_folder("system", false);
  paths.add_search_folder("system/mine", true);
  for (const char* file :
       {"mine/a.h", "mine/cuda/a.h", "kit/samples/a.cu", "system/mine/a.h", "system/../a.h"}) {
    CHECK(paths.is_own(file));
  }
  for (const char* file : {"kit/include/cuda.h", "mine/thrust/pair.h", "system/stdio.h"})
    CHECK_FALSE(paths.is_own(file));
}

}  // namespace cuda_doctor::compile_inputs_test
