#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "finding/finding.h"

namespace cuda_doctor {

inline constexpr int kNoRecord = -1;

// A type as a declaration uses it: `count` elements, each `pointers` pointers away from the target.
struct TypeUse {
  enum class Kind {
    nothing,  // void, a function, or a class that is only declared
    integer,
    enumeration,
    floating,
    long_double,
    member_pointer,
    record,
    builtin,  // named but not defined in lowered device code: float4, cudaStream_t
  };

  // What an integer's size follows on another platform.
  enum class Width { fixed, pointer, wide_character };

  Kind kind = Kind::nothing;
  std::string name;        // of the target
  std::int64_t size = 0;   // of the target; 0 for a record, which has its own
  int record = kNoRecord;  // index into the graph
  int pointers = 0;
  int rank = 0;  // array dimensions
  std::int64_t count = 1;
  std::int64_t alignment = 0;  // only if an attribute sets it
  bool is_reference = false;
  Width width = Width::fixed;
  int owner = kNoRecord;  // the class of a member pointer, unless that is only declared

  bool is_record_value() const { return kind == Kind::record && pointers == 0; }
  bool is_scalar() const { return kind >= Kind::integer && kind <= Kind::long_double; }
};

inline bool is_as_wide_as_pointer(std::string_view name) {
  return name == "size_t" || name == "ssize_t" || name == "ptrdiff_t" || name == "intptr_t" ||
         name == "uintptr_t";
}

struct Field {
  enum class Role { member, base, virtual_base };

  Role role = Role::member;
  std::string name;  // empty for a base or an anonymous union or struct
  TypeUse type;
  std::int64_t bit_offset = 0;
  std::int64_t bit_width = 0;  // 0: not a bit-field
  int position = 0;            // in the order of declaration
};

struct Record {
  std::string name;  // qualified
  Location location;
  std::int64_t size = 0;
  std::int64_t alignment = 0;
  bool is_union = false;
  std::vector<std::string> virtual_functions;  // those that it declares; "~" is the destructor
  std::vector<Field> fields;                   // bases first
  bool in_own_file = false;                    // not in a header of the toolchain
  bool has_own_constructor = false;  // or destructor: one that is neither defaulted nor deleted
};

using TypeGraph = std::vector<Record>;

struct FunctionType {
  std::string name;
  std::vector<TypeUse> parameters;
  std::string file;
  bool in_own_file = false;
  int line = 0;
};

// By qualified name.
using Enumerators = std::map<std::string, std::int64_t>;

// What a host object's debug information tells.
struct HostTypes {
  TypeGraph graph;
  // By the names that the scan declared: a variable's type, or a function pointer's parameters.
  std::map<std::string, std::vector<TypeUse>> roots;
  std::map<std::string, std::int64_t> constants;
  Enumerators enumerators;
  std::vector<FunctionType> launched_templates;  // kernel templates that host code instantiates
  std::vector<FunctionType> exported_functions;  // and variables, by symbol; the result comes first
  // The device's names of the kernels that host code can launch, where the compiler lists them.
  std::optional<std::set<std::string>> registered_kernels;
};

}  // namespace cuda_doctor
