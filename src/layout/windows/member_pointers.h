#pragma once

#include <map>
#include <string>

#include "binary/type_graph.h"

namespace cuda_doctor {

// A pointer to a member in a skeleton, such as `MemberPointer<SingleClass>`.
std::string member_pointer_spelling(const TypeUse& type, const TypeGraph& graph);

// A kernel's parameters that are pointers to members, by position. Only its symbol shows them, as
// nvcc's stub passes them as integers.
std::map<std::size_t, TypeUse> member_pointer_parameters(const std::string& symbol,
                                                         const TypeGraph& graph);

}  // namespace cuda_doctor
