#pragma once

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace cuda_doctor {

// Calls `use(whole, group)` for each match of `pattern`, with the one group that took part.
template <class Use>
void for_each_match(std::string_view text, const RE2& pattern, const Use& use) {
  constexpr int kMostGroups = 16;
  std::array<re2::StringPiece, kMostGroups> groups;
  const int count = pattern.NumberOfCapturingGroups() + 1;
  for (std::size_t from = 0;
       pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), count);) {
    re2::StringPiece group = groups[0];
    for (int i = 1; i < count; ++i) {
      if (groups[i].data() != nullptr) group = groups[i];
    }
    use(std::string_view(groups[0].data(), groups[0].size()),
        std::string_view(group.data(), group.size()));
    from = std::max<std::size_t>(from + 1, group.data() + group.size() - text.data());
  }
}

}  // namespace cuda_doctor
