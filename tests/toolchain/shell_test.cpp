#include <doctest/doctest.h>
#include <rapidcheck.h>

#include "toolchain/build_rule.h"
#include "toolchain/nvcc_steps.h"
#include "toolchain/shell_words.h"
#include "util/text.h"

namespace cuda_doctor::shell_test {

std::vector<Words> commands_in(const std::string& line, const ShellReader::Lookup& lookup = {}) {
  std::vector<Words> commands;
  ShellReader reader(line, lookup);
  while (const std::optional<Words> words = reader.next()) commands.push_back(*words);
  if (reader.needs_shell()) commands.push_back({"needs a shell"});
  return commands;
}

RuleStep last_step_of(const std::string& line) {
  return steps_of_line(line, {"/b", "/b/a.cu"}).back();
}

TEST_CASE("any commands come back from a shell line") {
  CHECK(rc::check([] {
    const auto commands = *rc::gen::container<std::vector<Words>>(rc::gen::nonEmpty<Words>());
    std::string line;
    for (const Words& words : commands)
      line += shell_join(words) + *rc::gen::element<std::string>(" && ", ";", "\n");
    RC_ASSERT(commands_in(line) == commands);
  }));
}

TEST_CASE("a shell line is split, never run") {
  const auto lookup = [](const std::string& name) { return name + " !"; };
  CHECK(commands_in(R"(cd "a b" && cc -DA=\"x\" "-DB=$V" ${W} 2>&1 > log # c)", lookup) ==
        std::vector<Words>{{"cd", "a b"}, {"cc", "-DA=\"x\"", "-DB=V !", "W", "!"}});
  for (const char* line : {"cc `id`", "cc \"$(id)\"", "cc ${A:-b}", "cc 'open", "cc $'a'"}) {
    CHECK(commands_in(line, lookup).back() == Words{"needs a shell"});
  }
}

TEST_CASE("a response file may have a byte-order mark and CRLF") {
  CHECK(split_response_file("\xEF\xBB\xBF-I\"a b\"\r\n-D'c'\r\n", false) ==
        Words{"-Ia b", "-D'c'"});
}

TEST_CASE("nvcc's variables keep their quotes, and only double ones hold spaces") {
  CHECK(split_nvcc_variable(R"( -I"/a b"  -DA='x y' -DC=\"q\" -O1)") ==
        Words{"-I\"/a b\"", "-DA='x", "y'", R"(-DC=\"q\")", "-O1"});
}

TEST_CASE("a rule's folder and variables reach its compiler") {
  for (const char* line :
       {"cd x && A=1 nvcc -c a.cu", "export A=1; (cd x; nvcc -c a.cu)",
        "env -C x A=1 ccache nvcc -c a.cu", "(cd y); sh -c 'cd x && A=1 exec nvcc -c a.cu'",
        "F='-c a.cu'; A=1; export A; cd x; nice -n 5 nvcc $F",
        "cmake -E chdir x cmake -E env A=1 nvcc -c a.cu"}) {
    CAPTURE(line);
    const RuleStep step = last_step_of(line);
    CHECK(step.command == CompileCommand{"/b/x", "/b/a.cu", {"nvcc", "-c", "a.cu"}, {{"A", "1"}}});
    CHECK(step.problem.empty());
  }
  CHECK(last_step_of(R"(nvcc "-I/a\$$b")").command.arguments == Words{"nvcc", "-I/a$b"});
  CHECK(last_step_of("own-launcher nvcc a.cu").command.launcher == Words{"own-launcher"});
}

TEST_CASE("what only a shell can tell is a problem, unless it comes after the compile") {
  for (const char* line :
       {"nvcc $(cat flags) a.cu", "nvcc `cat flags` a.cu", ". ./setup && nvcc a.cu",
        "nvcc $CUDA_DOCTOR_NEVER_SET a.cu", "env -i nvcc a.cu", "cd $(pwd) && nvcc a.cu"}) {
    CAPTURE(line);
    CHECK_FALSE(last_step_of(line).problem.empty());
  }
  CHECK(steps_of_line("nvcc a.cu && echo $(date)", {"/b"}).at(0).problem.empty());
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

}  // namespace cuda_doctor::shell_test
