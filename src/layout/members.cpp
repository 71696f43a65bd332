#include "layout/members.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "layout/pointees.h"
#include "layout/type_names.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

bool is_empty_field(const TypeGraph& graph, const Field& field) {
  return field.type.is_record_value() && is_empty_record(graph, graph[field.type.record]);
}

void add_flat_members(const TypeGraph& graph, const Record& record, const FlatMember& outer,
                      std::set<int>& virtual_bases, std::vector<FlatMember>& members) {
  for (const Field& field : record.fields) {
    if (is_empty_field(graph, field)) continue;
    FlatMember member = outer;
    member.bit_offset += field.bit_offset;
    if (!field.name.empty()) {
      member.name = field.name;
      member.field = &field;
      members.push_back(std::move(member));
    } else if (field.type.is_record_value()) {
      if (field.role == Field::Role::virtual_base) {
        if (!virtual_bases.insert(field.type.record).second) continue;
        member.in_virtual_base = true;
      }
      if (field.role != Field::Role::member) member.bases.push_back(field.type.record);
      add_flat_members(graph, graph[field.type.record], member, virtual_bases, members);
    }
  }
}

void make_names_unique(const TypeGraph& graph, std::vector<FlatMember>& members) {
  std::map<std::string, int> uses;
  for (const FlatMember& member : members) ++uses[member.name];
  std::map<std::string, int> seen;
  for (FlatMember& member : members) {
    if (uses[member.name] == 1) continue;
    if (!member.bases.empty()) {
      member.name = simple_name(graph[member.bases.back()].name) + "::" + member.name;
    }
    if (const int number = ++seen[member.name]; number > 1) {
      member.name += fmt::format("#{}", number);
    }
  }
}

}  // namespace

bool is_empty_record(const TypeGraph& graph, const Record& record) {
  return std::ranges::all_of(record.fields,
                             [&](const Field& field) { return is_empty_field(graph, field); });
}

std::vector<FlatMember> flat_members(const TypeGraph& graph, const Record& record) {
  std::vector<FlatMember> members;
  std::set<int> virtual_bases;
  add_flat_members(graph, record, {}, virtual_bases, members);
  std::stable_partition(members.begin(), members.end(),
                        [](const FlatMember& member) { return !member.in_virtual_base; });
  make_names_unique(graph, members);
  return members;
}

std::int64_t size_of(const TypeGraph& graph, const TypeUse& type) {
  if (type.pointers > 0) return 8 * type.count;
  return (type.record == kNoRecord ? type.size : graph[type.record].size) * type.count;
}

Member member_of(const TypeGraph& graph, const FlatMember& member) {
  const Field& field = *member.field;
  const TypeUse& type = field.type;
  std::string spelled =
      abbreviate(type.record == kNoRecord ? type.name : graph[type.record].name, 60);
  spelled.append(type.pointers, type.is_reference ? '&' : '*');
  if (type.rank > 0) spelled += fmt::format("[{}]", type.count);
  const bool is_bit_field = field.bit_width > 0;
  return {member.name,       spelled,
          member.bit_offset, is_bit_field ? field.bit_width : 8 * size_of(graph, type),
          is_bit_field,      pointee_of(graph, type)};
}

Layout layout_of(const TypeGraph& graph, const Record& record) {
  Layout layout{record.size};
  for (const FlatMember& member : flat_members(graph, record)) {
    if (!member.in_virtual_base) layout.members.push_back(member_of(graph, member));
  }
  return layout;
}

const Member* find_member(const Layout& layout, const std::string& name) {
  const auto found = std::ranges::find(layout.members, name, &Member::name);
  return found == layout.members.end() ? nullptr : &*found;
}

}  // namespace cuda_doctor
