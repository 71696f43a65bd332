#include "layout/windows/skeleton.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "layout/members.h"
#include "layout/type_names.h"
#include "layout/windows/member_pointers.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

int copy_with_parts(const Skeleton& from, int index, Skeleton& to, std::map<int, int>& copied) {
  if (copied.contains(index)) return copied[index];
  Record record = from.graph[index];
  for (Field& field : record.fields) {
    if (field.type.is_record_value())
      field.type.record = copy_with_parts(from, field.type.record, to, copied);
  }
  to.graph.push_back(std::move(record));
  to.traits.push_back(from.traits[index]);
  return copied[index] = static_cast<int>(to.graph.size()) - 1;
}

bool is_standard_class(const Record& record) {
  return record.name.starts_with("std::") || record.name.starts_with("__gnu_");
}

// The standard, or long use, leaves these the same members in every library.
bool has_known_members(const TypeGraph& graph, const Record& record) {
  static const RE2 kKnown(R"(std::(__\w+::)?(array|pair|complex|chrono::duration)<.*>)",
                          RE2::Latin1);
  const bool is_tag = is_empty_record(graph, record) && !is_polymorphic(graph, record) &&
                      simple_name(record.name) != "tuple";
  return is_tag || RE2::FullMatch(record.name, kKnown);
}

}  // namespace

bool is_polymorphic(const TypeGraph& graph, const Record& record) {
  return !record.virtual_functions.empty() ||
         std::ranges::any_of(record.fields, [&](const Field& field) {
           return field.role != Field::Role::member && field.type.record != kNoRecord &&
                  is_polymorphic(graph, graph[field.type.record]);
         });
}

Skeleton part_of(const Skeleton& skeleton, int record) {
  Skeleton part;
  std::map<int, int> copied;
  copy_with_parts(skeleton, record, part, copied);
  return part;
}

int SkeletonMaker::add(int record) {
  if (indexes_.contains(record)) return indexes_[record];
  const int index = add(host_[record]);
  return indexes_[record] = index;
}

int SkeletonMaker::add(Record record) {
  ClassTraits traits{.attributes = {record.alignment},
                     .is_plain_data = !record.has_own_constructor};
  if (is_standard_class(record)) {
    if (!has_known_members(host_, record)) {
      traits.unknown =
          fmt::format("{} is a standard library type, whose layout on Windows is not known here",
                      abbreviate(record.name, 80));
      record.fields.clear();
    }
    // Bases such as that of std::pair are this library's own.
    std::erase_if(record.fields,
                  [](const Field& field) { return field.role != Field::Role::member; });
  }
  std::ranges::stable_sort(record.fields, {}, &Field::position);
  for (Field& field : record.fields) {
    if (field.type.kind == TypeUse::Kind::nothing && field.type.pointers == 0) {
      traits.unknown = fmt::format("the host compiler did not describe {}", field.type.name);
    }
    if (field.type.alignment > 0) traits.members[field.name].alignment = field.type.alignment;
    if (field.type.is_scalar()) traits.written_types[field.name] = field.type.name;
    simplify(field.type);
  }
  skeleton_.graph.push_back(std::move(record));
  skeleton_.traits.push_back(std::move(traits));
  return static_cast<int>(skeleton_.graph.size()) - 1;
}

void SkeletonMaker::simplify(TypeUse& type) {
  using Kind = TypeUse::Kind;
  if (type.pointers > 0) {
    type = {Kind::nothing, "void", 0, kNoRecord, 1, type.rank, type.count};
  } else if (type.kind == Kind::record) {
    type.record = add(type.record);
  } else if (type.kind == Kind::member_pointer) {
    type.name = member_pointer_spelling(type, host_);
  } else if (type.kind == Kind::builtin) {
    type.name = type.size == 8 ? "_Complex float" : "_Complex double";
  } else if (type.kind == Kind::long_double) {
    type.name = "long double";
  } else if (type.width != TypeUse::Width::fixed) {
    type.name = type.width == TypeUse::Width::pointer ? "size_t" : "wchar_t";
  } else {
    type.name = integer_of_size(type.size);
  }
}

// Something else starts `bit_offset` into the class. If that is inside it, the class is no POD.
void SkeletonMaker::note_reuse(int record, std::int64_t bit_offset) {
  const Record& held = skeleton_.graph[record];
  if (bit_offset <= 0 || bit_offset >= 8 * held.size) return;
  skeleton_.traits[record].is_plain_data = false;
  for (const Field& field : held.fields) {
    if (field.role == Field::Role::base && field.type.is_record_value())
      note_reuse(field.type.record, bit_offset - field.bit_offset);
  }
}

Skeleton SkeletonMaker::finish() {
  for (const Record& record : skeleton_.graph) {
    for (const Field& field : record.fields) {
      if (record.is_union || !field.type.is_record_value() ||
          field.role == Field::Role::virtual_base)
        continue;
      note_reuse(field.type.record, 8 * record.size - field.bit_offset);
      for (const Field& other : record.fields)
        note_reuse(field.type.record, other.bit_offset - field.bit_offset);
    }
  }
  return std::move(skeleton_);
}

}  // namespace cuda_doctor
