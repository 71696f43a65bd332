#include "binary/x86_arguments.h"
#include "fuzz_target.h"
#include "ptx/ptx_kernels.h"

void cuda_doctor::binaries::fuzz(std::string_view bytes) {
  constant_arguments(bytes);
  read_ptx(bytes);
}
