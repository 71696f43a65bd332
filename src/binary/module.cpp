#include "binary/module.h"

namespace cuda_doctor::binaries {

std::string DeviceImage::name() const {
  if (kind == ImageKind::cubin) return arch.real_name();
  return kind == ImageKind::ptx ? arch.virtual_name() : "lto_" + arch.number();
}

}  // namespace cuda_doctor::binaries
