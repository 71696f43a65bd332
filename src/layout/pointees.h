#pragma once

#include <string>

#include "binary/type_graph.h"
#include "layout/layout.h"

namespace cuda_doctor {

// For a pointer. For a class, such as a vector or a span, its first pointer counts. Otherwise of
// size 0.
Pointee pointee_of(const TypeGraph& graph, const TypeUse& type);

// Whether code that agrees on a pointer would misread what lies behind it. A type that only stands
// in for another, as `unsigned short` does for `__half` and `float` for `float4`, reads it right.
bool pointees_differ(const Member& left, const Member& right);

// "4-byte floating-point numbers"
std::string describe(const Pointee& pointee);

}  // namespace cuda_doctor
