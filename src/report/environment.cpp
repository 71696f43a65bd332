#include "report/environment.h"

#include "util/json_fields.h"

namespace cuda_doctor {

CUDA_DOCTOR_JSON_FIELDS(Environment::Toolkit, version, nvcc, checked, default_host_compiler,
                        found_by, problem)
CUDA_DOCTOR_JSON_FIELDS(Environment::HostCompiler, name, path, glibc)
CUDA_DOCTOR_JSON_FIELDS(Environment::Driver, state, version, cuda)
CUDA_DOCTOR_JSON_FIELDS(Environment::Gpu, name, arch)
CUDA_DOCTOR_JSON_FIELDS(Environment, plain_nvcc, os, toolkits, host_compilers, driver, gpus,
                        variables, msvc_layouts_by, target)

}  // namespace cuda_doctor
