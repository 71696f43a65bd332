#include "layout/raise_classes.h"

#include <algorithm>
#include <span>
#include <unordered_map>

#include "layout/type_names.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// The struct `__SO__X` is class X without its tail padding.
constexpr std::string_view kSubobjectPrefix = "__SO__";

bool holds_no_data(const LoweredField& field) {
  return field.is_padding() || contains(field.name, "__dummy") || field.name.ends_with("__vptr") ||
         (field.name.empty() && field.bit_width >= 0);
}

bool is_named_data(const LoweredField& field) {
  return !field.name.empty() && !holds_no_data(field);
}

Field::Role role_of_lowered(std::string_view name) {
  if (name.starts_with("__b_")) return Field::Role::base;
  return name.starts_with("__v_") ? Field::Role::virtual_base : Field::Role::member;
}

class ClassRaiser {
 public:
  explicit ClassRaiser(LoweredSource& source) : source_(source) {
    for (int index = 0; index < std::ssize(source.structs); ++index) {
      const LoweredStruct& lowered = source.structs[index];
      if (!lowered.is_defined) continue;
      by_tag_[lowered.tag] = index;
      // A class that is spread only as a member has no struct without its tail padding.
      const auto first = std::ranges::find_if(lowered.fields, is_named_data);
      if (first == lowered.fields.end()) continue;
      if (lowered.tag.starts_with(kSubobjectPrefix) || lowered.fields.back().is_padding() ||
          lowered.fields.back().bit_width >= 0) {
        spreadable_.emplace(first->name, index);
      }
    }
  }

  void raise(int index) {
    LoweredStruct& lowered = source_.structs[index];
    Record& record = source_.graph[index];
    record.name = type_name_of_tag(whole_tag(lowered.tag));
    for (std::size_t at = 0; at < lowered.fields.size();) {
      const LoweredField& first = lowered.fields[at];
      if (holds_no_data(first)) {
        ++at;
        continue;
      }
      Field field{role_of_lowered(first.name), first.name, first.type};
      field.bit_width = std::max<std::int64_t>(0, first.bit_width);
      lowered.starts.push_back(at);
      if (const std::size_t length = gather_spread(lowered, at, field)) {
        lowered.spread.insert(at);
        at += length;
      } else {
        ++at;
      }
      if (field.role != Field::Role::member) field.name.clear();
      if (field.type.is_record_value()) field.type.record = whole_class(field.type.record);
      record.fields.push_back(std::move(field));
    }
  }

 private:
  static std::string whole_tag(const std::string& tag) {
    if (!tag.starts_with(kSubobjectPrefix)) return tag;
    return tag_of_encoding(tag.substr(kSubobjectPrefix.size()));
  }

  int whole_class(int index) const {
    const auto whole = by_tag_.find(whole_tag(source_.structs[index].tag));
    return whole == by_tag_.end() || whole->first.empty() ? index : whole->second;
  }

  // How many fields from `at` repeat those of `subobject` behind `prefix`; 0 if they do not.
  static std::size_t repeated_length(const LoweredStruct& lowered, std::size_t at,
                                     const LoweredStruct& subobject, const std::string& prefix) {
    std::size_t next = at;
    for (const LoweredField& wanted : subobject.fields) {
      if (holds_no_data(wanted)) continue;
      while (next < lowered.fields.size() && holds_no_data(lowered.fields[next])) ++next;
      if (next == lowered.fields.size()) return 0;
      const LoweredField& found = lowered.fields[next++];
      const bool same_name = found.name == (wanted.name.empty() ? "" : prefix + wanted.name);
      if (!same_name || found.type.name != wanted.type.name ||
          found.type.count != wanted.type.count) {
        return 0;
      }
    }
    return next - at;
  }

  // `__b_4Base_x, __b_4Base_y` are one base, and `__m_x, __m_y` one [[no_unique_address]] member.
  std::size_t gather_spread(const LoweredStruct& lowered, std::size_t at, Field& field) const {
    // An anonymous union gets no prefix, so the first field with a name tells.
    const auto named = std::ranges::find_if(std::span(lowered.fields).subspan(at), is_named_data);
    if (named == std::span(lowered.fields).end() || !named->name.starts_with("__")) return 0;
    const std::string& name = named->name;
    const Field::Role role = role_of_lowered(name);
    std::size_t longest = 0;
    for (std::size_t cut = name.find('_', 3); cut != std::string::npos;
         cut = name.find('_', cut + 1)) {
      const std::string prefix = name.substr(0, cut + 1);
      const auto [first, last] = spreadable_.equal_range(name.substr(cut + 1));
      for (auto candidate = first; candidate != last; ++candidate) {
        const LoweredStruct& part = source_.structs[candidate->second];
        const bool may_be_it = role == Field::Role::member ||
                               part.tag + "_" == std::string(kSubobjectPrefix) + prefix.substr(4);
        const std::size_t length =
            may_be_it && &part != &lowered ? repeated_length(lowered, at, part, prefix) : 0;
        if (length <= longest) continue;
        longest = length;
        field = {role,
                 prefix.substr(2, prefix.size() - 3),
                 {TypeUse::Kind::record, "", 0, candidate->second}};
      }
    }
    return longest;
  }

  LoweredSource& source_;
  std::unordered_map<std::string, int> by_tag_;
  std::multimap<std::string, int> spreadable_;  // by the first named field
};

}  // namespace

void raise_classes(LoweredSource& source) {
  ClassRaiser raiser(source);
  for (int index = 0; index < std::ssize(source.structs); ++index) {
    if (source.structs[index].is_defined) raiser.raise(index);
  }
}

}  // namespace cuda_doctor
