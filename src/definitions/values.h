#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "definitions/outline.h"

namespace cuda_doctor {

// An arithmetic type, or a pointer to one.
struct ScalarType {
  std::int64_t size = 0;
  bool is_floating = false;
  int pointers = 0;
};

// Follows the project's aliases. The tokens may end with the name of a parameter.
std::optional<ScalarType> scalar_type_of(const Outline& outline, Tokens type,
                                         std::string_view scope);

// The value of an integer expression of literals, `sizeof`, the project's constants, and its
// functions that only return such an expression. Nothing for any other.
std::optional<std::int64_t> value_of(const Outline& outline, Tokens expression,
                                     std::string_view scope);

// The expression that a constant, or such a function, stands for; otherwise empty.
Tokens expression_of(const Definition& definition);

}  // namespace cuda_doctor
