#include "binary/module.h"

#include <algorithm>

namespace cuda_doctor::binaries {

std::string DeviceImage::name() const {
  if (kind == ImageKind::cubin) return arch.real_name();
  return kind == ImageKind::ptx ? arch.virtual_name() : "lto_" + arch.number();
}

bool Module::imports_symbol(std::string_view symbol) const {
  return std::binary_search(imports.begin(), imports.end(), symbol);
}

bool Module::exports_symbol(std::string_view symbol) const {
  return std::binary_search(exports.begin(), exports.end(), symbol);
}

}  // namespace cuda_doctor::binaries
