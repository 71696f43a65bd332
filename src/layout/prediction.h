#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "layout/lowered.h"

namespace cuda_doctor {

// How far the plain C rules, applied to a lowered struct, can be trusted for the generated code.
enum class Certainty {
  // Every member follows the one before at its natural alignment: there is nothing to get wrong.
  plain,
  // It needs padding, alignment attributes or bit-fields, of kinds that nvcc is tested to honour.
  likely,
  // Packing, long double, a virtual base, or padding in front of a spread base.
  unknown,
};

struct BuiltinType {
  std::int64_t size = 0;
  std::int64_t alignment = 1;
  std::int64_t natural_alignment = 1;
  bool is_plain = false;
};

// Fills in sizes and offsets of `source.graph`.
class LayoutPredictor {
 public:
  LayoutPredictor(LoweredSource& source, const std::map<std::string, BuiltinType>& builtins,
                  const std::map<int, std::int64_t>& measured_sizes);

  Certainty predict(int record);

 private:
  struct Shape {
    std::int64_t size = 0;  // in lowered C, where an empty struct takes no bytes
    std::int64_t alignment = 1;
    std::int64_t natural_alignment = 1;
    Certainty certainty = Certainty::plain;
  };
  struct Placement {
    std::vector<std::int64_t> bit_offsets;
    std::int64_t size = 0;
  };

  const Shape& shape_of_record(int record);
  Shape shape_of_type(const TypeUse& type);
  Placement place(int record, const std::vector<Shape>& shapes, bool as_declared) const;

  LoweredSource& source_;
  const std::map<std::string, BuiltinType>& builtins_;
  const std::map<int, std::int64_t>& measured_sizes_;
  std::vector<std::optional<Shape>> shapes_;
};

}  // namespace cuda_doctor
