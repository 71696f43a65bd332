#include "util/version.h"

namespace cuda_doctor {

std::string_view tool_version() {
  return CUDA_DOCTOR_VERSION;
}

}  // namespace cuda_doctor
