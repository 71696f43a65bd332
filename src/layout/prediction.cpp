#include "layout/prediction.h"

#include <algorithm>

namespace cuda_doctor {
namespace {

std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace

LayoutPredictor::LayoutPredictor(LoweredSource& source,
                                 const std::map<std::string, BuiltinType>& builtins,
                                 const std::map<int, std::int64_t>& measured_sizes)
    : source_(source),
      builtins_(builtins),
      measured_sizes_(measured_sizes),
      shapes_(source.structs.size()) {}

Certainty LayoutPredictor::predict(int record) {
  return shape_of_record(record).certainty;
}

LayoutPredictor::Shape LayoutPredictor::shape_of_type(const TypeUse& type) {
  const std::int64_t scalar = type.pointers > 0 ? 8 : std::max<std::int64_t>(1, type.size);
  Shape shape{scalar, scalar, scalar};
  if (type.is_record_value()) {
    shape = shape_of_record(type.record);
    // Its own layout is judged apart. Here only its alignment matters, which packing obscures.
    shape.certainty = source_.structs[type.record].is_packed ? Certainty::likely : Certainty::plain;
  } else if (type.pointers == 0 && type.kind == TypeUse::Kind::builtin) {
    const auto known = builtins_.find(type.name);
    if (known == builtins_.end()) return {0, 1, 1, Certainty::unknown};
    const BuiltinType& builtin = known->second;
    shape = {builtin.size, builtin.alignment, builtin.natural_alignment,
             builtin.is_plain ? Certainty::plain : Certainty::likely};
  } else if (type.pointers == 0 && type.kind == TypeUse::Kind::long_double) {
    shape = {16, 16, 8, Certainty::unknown};
  }
  shape.size *= type.count;
  shape.alignment = std::max(shape.alignment, type.alignment);
  return shape;
}

// As declared, or else with no help from attributes and padding between the members.
LayoutPredictor::Placement LayoutPredictor::place(int record, const std::vector<Shape>& shapes,
                                                  bool as_declared) const {
  const LoweredStruct& lowered = source_.structs[record];
  Placement placement;
  std::int64_t end = 0;
  std::int64_t largest = std::max<std::int64_t>(1, as_declared ? lowered.alignment : 1);
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    const LoweredField& field = lowered.fields[index];
    const Shape& shape = shapes[index];
    std::int64_t alignment = as_declared ? shape.alignment : shape.natural_alignment;
    if (lowered.is_packed) alignment = 1;
    const bool skipped = !as_declared && field.is_padding() && !field.is_tail_padding();
    std::int64_t offset = source_.graph[record].is_union ? 0 : end;
    const bool fits_in_unit =
        field.bit_width > 0 && offset % (8 * alignment) + field.bit_width <= 8 * shape.size;
    if (!fits_in_unit) offset = round_up(offset, 8 * alignment);
    placement.bit_offsets.push_back(offset);
    if (!skipped) {
      end = std::max(end, offset + (field.bit_width >= 0 ? field.bit_width : 8 * shape.size));
    }
    if (field.bit_width < 0 || !field.name.empty()) largest = std::max(largest, alignment);
  }
  placement.size = round_up(end, 8 * largest) / 8;
  return placement;
}

const LayoutPredictor::Shape& LayoutPredictor::shape_of_record(int record) {
  if (shapes_[record]) return *shapes_[record];
  shapes_[record] = Shape();
  const LoweredStruct& lowered = source_.structs[record];
  Shape whole{0, std::max<std::int64_t>(1, lowered.alignment)};
  const auto doubt = [&](Certainty limit) { whole.certainty = std::max(whole.certainty, limit); };
  std::vector<Shape> shapes;
  for (const LoweredField& field : lowered.fields) {
    const Shape& shape = shapes.emplace_back(shape_of_type(field.type));
    doubt(shape.certainty);
    if (field.bit_width >= 0) doubt(field.name.empty() ? Certainty::unknown : Certainty::likely);
    if (lowered.is_packed || field.name.starts_with("__v_")) doubt(Certainty::unknown);
    if (lowered.is_packed) continue;
    whole.alignment = std::max(whole.alignment, shape.alignment);
    whole.natural_alignment = std::max(whole.natural_alignment, shape.natural_alignment);
  }

  const Placement declared = place(record, shapes, true);
  const Placement unaided = place(record, shapes, false);
  for (std::size_t index = 0; index < shapes.size(); ++index) {
    if (lowered.fields[index].is_padding() || shapes[index].size == 0) continue;
    if (declared.bit_offsets[index] == unaided.bit_offsets[index]) continue;
    doubt(lowered.spread.empty() ? Certainty::likely : Certainty::unknown);
  }
  if (declared.size != unaided.size) doubt(Certainty::likely);

  Record& raised = source_.graph[record];
  for (std::size_t index = 0; index < raised.fields.size(); ++index) {
    Field& field = raised.fields[index];
    field.bit_offset = declared.bit_offsets[lowered.starts[index]];
    // The members of bases and anonymous unions count among this record's own.
    if (field.type.is_record_value()) {
      const Certainty inner = predict(field.type.record);
      if (field.name.empty()) doubt(inner);
    } else if (field.type.pointers == 0 && builtins_.contains(field.type.name)) {
      field.type.size = builtins_.at(field.type.name).size;
    }
  }
  const auto measured = measured_sizes_.find(record);
  raised.size = whole.size = measured == measured_sizes_.end() ? declared.size : measured->second;
  return *(shapes_[record] = whole);
}

}  // namespace cuda_doctor
