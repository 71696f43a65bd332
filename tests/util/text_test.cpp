#include "util/text.h"

#include <doctest/doctest.h>

namespace cuda_doctor {

TEST_CASE("lines end in LF or CRLF") {
  CHECK(split_lines("a\r\n\nb") == std::vector<std::string_view>{"a", "", "b"});
}

TEST_CASE("abbreviate cuts between characters") {
  CHECK(abbreviate("aééééé", 7) == "aé...");
  CHECK(abbreviate("short", 7) == "short");
}

TEST_CASE("closest_word suggests near misses only") {
  const std::vector<std::string> ids = {"layout-mismatch", "missing-header"};
  CHECK(closest_word("layout-missmatch", ids) == "layout-mismatch");
  CHECK_FALSE(closest_word("banana", ids));
}

TEST_CASE("shell_join quotes what a shell would act on") {
  CHECK(shell_join({"nvcc", "a b", "$x", "it's", ""}) == R"(nvcc 'a b' '$x' 'it'\''s' '')");
}

}  // namespace cuda_doctor
