#include <doctest/doctest.h>

#include "finding/rule_pages.h"
#include "util/text.h"

namespace cuda_doctor {

TEST_CASE("every page has a title, a summary and the four sections in order") {
  for (const RulePage& page : rule_pages()) {
    CAPTURE(page.id.text());
    CHECK(page.markdown.starts_with("# "));
    CHECK_FALSE(contains(page.title, "\n"));
    CHECK(page.summary.size() > 20);
    CHECK_FALSE(page.summary.starts_with("#"));
    std::vector<std::string_view> sections;
    for (const std::string_view line : split_lines(page.markdown)) {
      if (line.starts_with("## ")) sections.push_back(line.substr(3));
    }
    CHECK(sections == std::vector<std::string_view>{"Symptom", "Cause", "Fix", "How to confirm"});
  }
}

}  // namespace cuda_doctor
