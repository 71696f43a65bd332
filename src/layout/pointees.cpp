#include "layout/pointees.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <map>

#include "layout/members.h"

namespace cuda_doctor {
namespace {

// Lowered device code names the vector types without defining them.
Pointee vector_named(const std::string& name) {
  static const RE2 kVector(R"(u?(char|short|int|long|longlong|float|double)([1-4])(?:_\d+a)?)");
  static const std::map<std::string, std::int64_t> kSizes = {
      {"char", 1}, {"short", 2}, {"int", 4}, {"float", 4}};
  std::string element;
  std::int64_t count = 0;
  if (!RE2::FullMatch(name, kVector, &element, &count)) return {};
  const std::int64_t size = kSizes.contains(element) ? kSizes.at(element) : 8;
  return {size * count, size, false, true};
}

// Of size 0 unless it is made of numbers of one size. Lowered code has no sizes, so they are added
// up.
Pointee numbers_in(const TypeGraph& graph, const TypeUse& type) {
  if (type.is_scalar()) return {type.size, type.size, type.kind == TypeUse::Kind::floating};
  if (type.record == kNoRecord) return vector_named(type.name);
  Pointee all{.is_class = true};
  for (const Field& field : graph[type.record].fields) {
    const Pointee part =
        field.type.pointers > 0 || field.bit_width > 0 ? Pointee() : numbers_in(graph, field.type);
    if (part.size == 0 || (all.element != 0 && part.element != all.element))
      return {.is_class = true};
    all.element = part.element;
    all.size += part.size * field.type.count;
  }
  return all;
}

}  // namespace

Pointee pointee_of(const TypeGraph& graph, const TypeUse& type) {
  if (type.is_record_value()) {
    for (const Field& field : graph[type.record].fields) {
      if (const Pointee held = pointee_of(graph, field.type); held.size > 0) return held;
    }
  }
  // Lowered code spells __int128 as long long, and long double is a fault of its own.
  if (type.pointers == 0 || (type.is_scalar() && type.size > 8)) return {};
  if (type.record != kNoRecord && is_empty_record(graph, graph[type.record])) return {};
  Pointee pointee = numbers_in(graph, type);
  if (type.record != kNoRecord && graph[type.record].size > 0)
    pointee.size = graph[type.record].size;
  return pointee;
}

bool pointees_differ(const Member& left, const Member& right) {
  const Pointee& first = left.pointee;
  const Pointee& second = right.pointee;
  const auto depth = [](const Member& member) { return std::ranges::count(member.type, '*'); };
  if (first.size == 0 || second.size == 0 || depth(left) != depth(right)) return false;
  // One class is judged by its own layout.
  if (first.is_class && second.is_class)
    return left.type != right.type && first.size != second.size;
  if (!first.is_class && !second.is_class) return first != second;
  // Bytes stand in for any class.
  const Pointee& number = first.is_class ? second : first;
  const Pointee& whole = first.is_class ? first : second;
  return number.size > 1 && number.size != whole.size && whole.element != 0 &&
         whole.element != number.size;
}

std::string describe(const Pointee& pointee) {
  return fmt::format("{}-byte {}", pointee.size,
                     pointee.is_class      ? "objects"
                     : pointee.is_floating ? "floating-point numbers"
                                           : "integers");
}

}  // namespace cuda_doctor
