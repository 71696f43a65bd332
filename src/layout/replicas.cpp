#include "layout/replicas.h"

#include <fmt/format.h>

#include <algorithm>

#include "layout/type_names.h"

namespace cuda_doctor {

const std::string& Replicas::alias_of(int record) {
  if (aliases_.contains(record)) return aliases_[record];
  const std::optional<std::string> definition = definition_of(record);
  return aliases_[record] =
             definition ? measurement_.define_type(*definition, source_.structs[record].packing)
                        : "";
}

std::string Replicas::path_to(const FlatMember& member) const {
  std::string path;
  for (const int base : member.bases) path += fmt::format("base{}.", base);
  return path + member_names_.at(member.field);
}

std::string Replicas::type_of(const TypeUse& type, bool is_base) {
  if (type.pointers > 0) return "void*";
  if (type.kind == TypeUse::Kind::integer || type.kind == TypeUse::Kind::enumeration) {
    return integer_of_size(type.size);
  }
  if (type.record == kNoRecord) return type.name;
  const std::string name = is_base ? "" : spelling_of(source_.graph[type.record].name);
  if (name.empty()) return alias_of(type.record);
  const char* keyword = source_.graph[type.record].is_union ? "union" : "struct";
  return measurement_.name_type({"::" + name, fmt::format("{} ::{}", keyword, name)});
}

std::optional<std::string> Replicas::definition_of(int record) {
  const LoweredStruct& lowered = source_.structs[record];
  const Record& raised = source_.graph[record];
  if (!lowered.spread.empty()) return std::nullopt;
  std::string body;
  for (std::size_t at = 0; at < lowered.fields.size(); ++at) {
    const LoweredField& field = lowered.fields[at];
    const TypeUse& type = field.type;
    std::string name = field.name.empty() ? "" : fmt::format("member{}_{}", record, at);
    bool is_base = false;
    if (const auto start = std::ranges::find(lowered.starts, at); start != lowered.starts.end()) {
      const Field& declared = raised.fields[start - lowered.starts.begin()];
      // The types differ where the lowered one lacks its virtual bases or its tail padding.
      if (declared.role == Field::Role::virtual_base || declared.type.record != type.record)
        return std::nullopt;
      is_base = declared.role == Field::Role::base;
      if (is_base) name = fmt::format("base{}", type.record);
      member_names_[&declared] = name;
    }
    if (name.empty() && type.is_record_value()) {
      const std::optional<std::string> anonymous = definition_of(type.record);
      if (!anonymous) return std::nullopt;
      body += *anonymous + "; ";
      continue;
    }
    const bool takes_no_room =
        type.is_record_value() && source_.structs[type.record].fields.empty();
    const std::string spelled = takes_no_room ? "char" : type_of(type, is_base);
    if (spelled.empty()) return std::nullopt;
    if (takes_no_room || type.rank > 0) name += fmt::format("[{}]", takes_no_room ? 0 : type.count);
    if (field.bit_width >= 0) name += fmt::format(" : {}", field.bit_width);
    body +=
        fmt::format("{} {}{}; ", spelled, name, layout_attributes(type.alignment, field.is_packed));
  }
  // An anonymous union takes no attribute as a member.
  const bool is_packed = std::ranges::all_of(lowered.fields, &LoweredField::is_packed);
  return fmt::format("{}{} {{ {}}}", raised.is_union ? "union" : "struct",
                     layout_attributes(lowered.alignment, is_packed), body);
}

}  // namespace cuda_doctor
