#include "report/configuration.h"

#include <doctest/doctest.h>
#include <fmt/ranges.h>
#include <rapidcheck.h>

#include "util/error.h"

namespace cuda_doctor::configuration_test {

using Words = std::vector<std::string>;

TEST_CASE("a configuration is read as it was written, and one wrong line is refused by number") {
  const Words rules = {"rdc-missing", "layout-mismatch", "ptx-too-new"};
  const Words mistakes = {"ignor = []", "= 3", "a\xFF", "[table]", "other = ]"};
  CHECK(rc::check([&](bool has_mark, bool crlf) {
    const Words ignored = *rc::gen::nonEmpty(rc::gen::container<Words>(rc::gen::elementOf(rules)));
    const std::string fail_on = *rc::gen::elementOf(fail_on_names());
    const auto baseline = *rc::gen::element<std::string>("known.json", "my ci/größe #1.json");
    const Words lines = {fmt::format("ignore = [\"{}\"]", fmt::join(ignored, "\", \"")),
                         fmt::format("fail-on = \"{}\"  # why", fail_on),
                         fmt::format("baseline='{}'", baseline), "# ignore = 3"};
    const auto first = *rc::gen::inRange<std::size_t>(0, lines.size());
    std::string text = has_mark ? "\uFEFF" : "";
    for (std::size_t i = 0; i < lines.size(); ++i) {
      text += lines[(first + i) % lines.size()] + (crlf ? "\r\n" : "\n");
    }
    const Configuration read = parse_configuration(text, "up/settings.toml");
    Words ids;
    for (const RuleId& rule : read.ignore) ids.emplace_back(rule.text());
    RC_ASSERT(ids == ignored);
    RC_ASSERT(read.fail_on == fail_on);
    RC_ASSERT(read.baseline.string() == "up/" + baseline);
    try {
      parse_configuration(text + "\n" + *rc::gen::elementOf(mistakes), "settings.toml");
      RC_FAIL("the mistake was taken");
    } catch (const Error& error) {
      RC_ASSERT(std::string(error.what()).substr(0, 16) == "settings.toml:6:");
    }
  }));
}

}  // namespace cuda_doctor::configuration_test
