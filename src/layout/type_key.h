#pragma once

#include <string>

#include "binary/type_graph.h"

namespace cuda_doctor {

// A class's name, parsed and written again with nothing left to a compiler's taste: the order of
// `unsigned` and `const`, the types and bases of numbers, spaces. For gcc's `Box<long unsigned int,
// 4>` and clang's `Box<unsigned long, 4UL>` it is the same. Older clangs name an
// enumerator where the others give its value.
std::string canonical_type(const std::string& name, const Enumerators& enumerators = {});

// A short stand-in for that. Empty for a name without template arguments, which has one spelling.
std::string type_key(const std::string& name, const Enumerators& enumerators);

}  // namespace cuda_doctor
