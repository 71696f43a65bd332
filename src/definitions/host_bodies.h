#pragma once

#include <string_view>
#include <vector>

#include "binary/type_graph.h"
#include "definitions/text_digests.h"

namespace cuda_doctor {

// The project's functions among those that a host object's debug information describes.
std::vector<SharedFunction> shared_host_functions(const std::vector<FunctionType>& used,
                                                  const Outline& outline, TextDigests& digests,
                                                  const Outline::OwnFile& own_file);

// The code of each function in gcc's dump of control flow, or in clang's LLVM assembly, without the
// names of its locals. A lambda counts as a part of the function that holds it. Takes any text.
std::vector<SharedBody> compiled_bodies(std::string_view dump, bool is_clang);

}  // namespace cuda_doctor
