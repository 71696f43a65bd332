#include "binary/symbol_names.h"

#include "util/text.h"

namespace cuda_doctor::binaries {

std::string function_name(const std::string& symbol) {
  // Static kernels of relocatable code have a prefix before their mangled name.
  const std::size_t mangled = symbol.starts_with("__nv_static_") ? symbol.find("__Z") : 0;
  const bool prefixed = mangled != 0 && mangled != std::string::npos;
  std::string name = replace_all(demangle(prefixed ? symbol.substr(mangled + 1) : symbol),
                                 "(anonymous namespace)::", "");
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t index = 0; index < name.size(); ++index) {
    if (name[index] == '<' || name[index] == '{') ++depth;
    if (name[index] == '>' || name[index] == '}') --depth;
    if (depth == 0 && name[index] == ' ') start = index + 1;
    if (depth == 0 && name[index] == '(' && index > start) return name.substr(start, index - start);
  }
  return name;
}

}  // namespace cuda_doctor::binaries
