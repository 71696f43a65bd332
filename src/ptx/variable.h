#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace cuda_doctor::ptx {

class Scanner;

enum class Space : std::uint8_t { generic, reg, param, local, shared, constant, global, texture };

enum class Linkage : std::uint8_t { internal, visible, weak, common, external };

struct Variable {
  std::string_view name;
  Space space = Space::generic;
  Linkage linkage = Linkage::internal;
  std::int64_t size = 0;       // in bytes; 0 for `name[]` and for opaque types
  std::int64_t alignment = 0;  // as declared, or else the element's size
  bool is_array = false;
  bool is_managed = false;
  std::optional<std::int64_t> numbered;  // `%r<5>` declares %r0 to %r4
  std::string_view initializer;
};

// Of a name without its dot: "shared" and "shared::cta". Space::generic for anything else.
Space space_named(std::string_view name);

// Of a type without its dot: 32 for "u32" and "f16x2", 1 for "pred", 0 for anything else.
int bits_of_type(std::string_view name);

// Reads `.shared .align 4 .b8 name[16]` and, unless it is a parameter in a list, further names
// after commas. False if no name comes or a size makes no sense.
bool read_variables(Scanner& scanner, bool in_list, std::vector<Variable>& variables);

}  // namespace cuda_doctor::ptx
