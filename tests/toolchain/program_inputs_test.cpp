#include <doctest/doctest.h>

#include "toolchain/program_inputs.h"
#include "util/files.h"

namespace cuda_doctor::program_inputs_test {

struct Wrapper {
  TempDir folder;
  Inputs inputs;

  ProgramKind note(const std::string& script) {
    static int count = 0;
    const fs::path file = folder / std::to_string(++count);
    write_file(file, script);
    fs::permissions(file, fs::perms::owner_all);
    return note_program(file, environment_variable("PATH"), inputs);
  }
};

TEST_CASE_FIXTURE(Wrapper,
                  "a plain wrapper is followed to its compiler, and its variables are noted") {
  CHECK(note("#!/bin/sh\n# a comment\nset -e\nexec g++ $EXTRA \"${MORE}\" \"$@\"\n") ==
        ProgramKind::gcc);
  CHECK(inputs.repeatable);
  CHECK(inputs.variables.contains("EXTRA"));
  CHECK(inputs.variables.contains("MORE"));
  CHECK(inputs.files.contains(find_program("g++").value_or("")));
}

TEST_CASE_FIXTURE(Wrapper, "any other wrapper may read anything") {
  for (const char* script :
       {"#!/bin/sh\nexec g++ $(cat flags) \"$@\"", "#!/bin/sh\n. ./settings\nexec g++ \"$@\"",
        "#!/bin/sh\nexec g++ @flags \"$@\"", "#!/bin/sh\n[ -e x ] && exit 1\nexec g++ \"$@\"",
        "#!/usr/bin/python3\nimport os"}) {
    CAPTURE(script);
    inputs = {};
    CHECK(note(script) == ProgramKind::unknown);
    CHECK_FALSE(inputs.repeatable);
  }
}

}  // namespace cuda_doctor::program_inputs_test
