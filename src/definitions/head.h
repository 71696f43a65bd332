#pragma once

#include <optional>
#include <set>
#include <string>

#include "layout/tokens.h"

namespace cuda_doctor {

// A declaration up to its `;`, its `=`, its body or the `:` of a constructor's initialisers.
struct Head {
  std::size_t end = 0;  // the index of that token
  std::optional<std::size_t> name;
  std::optional<std::size_t> parameters;  // the index of their `(`
  std::set<std::string_view> keywords;    // with the words of its attributes

  bool has(std::string_view keyword) const { return keywords.contains(keyword); }
};

Head read_head(Tokens tokens);

}  // namespace cuda_doctor
