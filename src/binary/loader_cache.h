#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor::binaries {

// The paths that ld.so.cache lists for each SONAME, in the loader's order. Throws Error.
std::map<std::string, std::vector<std::string>> read_loader_cache(std::string_view bytes);

}  // namespace cuda_doctor::binaries
