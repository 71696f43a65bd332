#pragma once

#include <map>
#include <string>
#include <string_view>

#include "compile/ownership.h"
#include "finding/finding.h"

namespace cuda_doctor {

// The kernels of the toolkit's own libraries, such as CUB's, are most of what the device's front
// end works on. `source` is what it reads, and `lowered` the C that it makes of that.

// Whether a finding could lie behind one of them: the project's code that they reach may call a
// host function or use another file's variable.
bool library_kernels_matter(std::string_view source, std::string_view lowered, SourcePaths& paths);

// The others, by symbol.
std::map<std::string, Location> own_kernels_in(std::string_view lowered, SourcePaths& paths);

// With their bodies emptied.
std::string without_library_kernels(std::string_view source, SourcePaths& paths);

}  // namespace cuda_doctor
