#pragma once

#include <string_view>
#include <unordered_map>

#include "definitions/definition_facts.h"
#include "definitions/outline.h"

namespace cuda_doctor {

Digest digest_of(std::string_view text);

// The variants of one constructor or destructor count as one symbol.
Digest digest_of_symbol(std::string_view symbol);

// Whether a string literal, with its quotes, may be what __FILE__ became.
bool is_source_path(std::string_view literal);

// Digests of definitions that are equal wherever one header means the same. Assertions, hints for
// branches, parentheses, attributes in a function, __FILE__ and __LINE__ do not count.
class TextDigests {
 public:
  explicit TextDigests(const Outline& outline) : outline_(outline) {}

  Digest of(const Definition& definition);

 private:
  void append(Tokens tokens, const Definition& holder, std::string& text);

  const Outline& outline_;
  std::unordered_map<const Definition*, Digest> known_;
  int depth_ = 0;
};

}  // namespace cuda_doctor
