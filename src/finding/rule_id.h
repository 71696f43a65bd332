#pragma once

#include <fmt/format.h>

#include <compare>
#include <string_view>

namespace cuda_doctor {

// The name of a rule. Code gets one from `Rule`, so that a misspelt id does not compile.
class RuleId {
 public:
  constexpr RuleId() = default;

  // For a saved report, which a later release may have written: the rule need not have a page.
  static RuleId from_report(std::string_view text);

  constexpr std::string_view text() const { return text_; }
  auto operator<=>(const RuleId&) const = default;  // NOLINT(modernize-use-nullptr)

 private:
  friend struct Rule;
  friend struct RulePage;
  constexpr explicit RuleId(std::string_view text) : text_(text) {}

  std::string_view text_;
};

// A constant for each page in pages/: `Rule::kLayoutMismatch` for `layout-mismatch.md`.
struct Rule {
#include "generated/rule_ids.inc"
};

}  // namespace cuda_doctor

template <>
struct fmt::formatter<cuda_doctor::RuleId> : formatter<std::string_view> {
  auto format(cuda_doctor::RuleId id, format_context& context) const {
    return formatter<std::string_view>::format(id.text(), context);
  }
};
