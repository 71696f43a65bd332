#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "finding/finding.h"

namespace cuda_doctor {

// Debug information is silent on packing, attributes and unnamed bit-fields, and on all that only
// Windows gets. Those are read from preprocessed source.

// A number that the source gives as an expression.
inline constexpr std::int64_t kComputed = -1;

struct LayoutAttributes {
  enum class Overlap { none, standard, msvc };  // the spellings of [[no_unique_address]]

  std::int64_t alignment = 0;  // 0: none is set
  bool is_packed = false;
  bool has_empty_bases = false;
  Overlap overlap = Overlap::none;
};

struct MemberOutline {
  std::string name;         // empty for an unnamed bit-field and for an anonymous union or struct
  std::string type;         // words between spaces, without qualifiers
  bool is_pointer = false;  // or a reference
  bool is_array = false;
  std::int64_t count = 1;
  bool is_bit_field = false;
  std::int64_t bit_width = 0;
  LayoutAttributes attributes;

  bool is_anonymous_class() const { return name.empty() && !is_bit_field; }
};

struct ClassOutline {
  std::string name;  // without scope and template arguments
  Location location;
  std::string bases;
  int packing = 0;
  LayoutAttributes attributes;
  std::vector<MemberOutline> members;  // those that hold data
};

struct SourceOutline {
  std::vector<ClassOutline> classes;
  // The type behind each typedef and enumeration; empty where one name has several.
  std::map<std::string, std::string> aliases;
};

// Of the classes, only the unnamed and those in `names` are read.
SourceOutline read_outline(std::string_view text, const std::set<std::string, std::less<>>& names);

}  // namespace cuda_doctor
