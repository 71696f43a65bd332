#include <doctest/doctest.h>

#include "finding/rule_pages.h"
#include "logs/signatures.h"
#include "util/error.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor::logs {

TEST_CASE("every signature has a test log and patterns that compile") {
  REQUIRE_FALSE(catalog().signatures.empty());
  for (const Signature& signature : catalog().signatures) {
    CAPTURE(signature.rule.text());

    CHECK(fs::exists(fmt::format("logs/samples/{}.log", signature.rule)));

    std::vector<std::string> patterns = signature.match;
    patterns.insert(patterns.end(),
                    {signature.unless, signature.then, signature.near, signature.unless_near});
    for (const ValueTable& table : signature.tables) {
      for (const ValueTable::Row& row : table.rows) patterns.push_back(row.pattern);
    }
    for (const std::string& pattern : patterns) CHECK_NOTHROW(compiled(pattern));
  }
}

TEST_CASE("no mark is missing, since an empty pattern would be found in every line") {
  const EmbeddedFile misspelt[] = {{"log.toml", "[fragments]\n[kinds]\n[marks]\nsucess = 'a'"}};
  CHECK_THROWS_WITH_AS(parse_catalog(misspelt), doctest::Contains("log.toml: the mark"), Error);
}

TEST_CASE("no line pattern counts far, which would make its automaton too large to keep") {
  for (const Signature& signature : catalog().signatures) {
    for (const std::string& pattern : signature.match) {
      CAPTURE(pattern);
      CHECK_FALSE(RE2::PartialMatch(pattern, R"(\.\{\d+,\d\d+\})"));
    }
  }
}

TEST_CASE("a mistake in a signature file is reported with the file's name") {
  const EmbeddedFile misspelt[] = {{"signatures/x.toml", "[[signature]]\nmtach = 'a'"}};
  CHECK_THROWS_WITH_AS(parse_catalog(misspelt), doctest::Contains("signatures/x.toml: \"mtach\""),
                       Error);
}

}  // namespace cuda_doctor::logs
