#pragma once

#include <string_view>

#include "binary/type_graph.h"
#include "util/files.h"

namespace cuda_doctor {

// The classes in a host object's debug information. Variables and enumerators whose names start
// with `root_prefix` become the roots and constants. Throws Error.
HostTypes read_host_types(const fs::path& object, std::string_view root_prefix);

}  // namespace cuda_doctor
