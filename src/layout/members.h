#pragma once

#include <string>
#include <vector>

#include "binary/type_graph.h"
#include "layout/layout.h"

namespace cuda_doctor {

// A member that holds data, wherever in the bases and anonymous unions it is declared.
struct FlatMember {
  std::string name;  // unique within the list
  const Field* field = nullptr;
  std::int64_t bit_offset = 0;
  std::vector<int> bases;  // the records on the way to it
  bool in_virtual_base = false;
};

bool is_empty_record(const TypeGraph& graph, const Record& record);

std::vector<FlatMember> flat_members(const TypeGraph& graph, const Record& record);

// The bytes that a declaration of this type takes.
std::int64_t size_of(const TypeGraph& graph, const TypeUse& type);

Member member_of(const TypeGraph& graph, const FlatMember& member);

// Without the members of virtual bases, which have no fixed offset.
Layout layout_of(const TypeGraph& graph, const Record& record);

const Member* find_member(const Layout& layout, const std::string& name);

}  // namespace cuda_doctor
