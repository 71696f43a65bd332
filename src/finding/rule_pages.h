#pragma once

#include <string_view>
#include <vector>

#include "finding/rule_id.h"
#include "util/embedded.h"

namespace cuda_doctor {

// A file `pages/ID.md`: a `# Title`, one paragraph that sums the rule up, then its sections.
struct RulePage {
  RuleId id;
  std::string_view title;
  std::string_view summary;
  std::string_view markdown;  // the whole page

  static RulePage parse(const EmbeddedFile& file);
};

// Ordered by id.
const std::vector<RulePage>& rule_pages();

const RulePage* find_rule_page(std::string_view id);

// Throws Error, with a suggestion, for an unknown id.
const RulePage& rule_page(std::string_view id);

}  // namespace cuda_doctor
