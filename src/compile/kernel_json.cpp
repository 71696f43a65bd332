#include "compile/kernel_json.h"

#include "util/json_fields.h"

namespace cuda_doctor {

CUDA_DOCTOR_JSON_FIELDS(DeviceNeed, symbol, root, use, from_kernel, is_variable)
CUDA_DOCTOR_JSON_FIELDS(HollowKernel, symbol, location, empty_on, traps_on, works_on, guard)
CUDA_DOCTOR_JSON_FIELDS(HostCall, callee, kernel, call, kernel_location)
CUDA_DOCTOR_JSON_FIELDS(MissingFeature, arch, complaint, needed_arch, kernel, location)
CUDA_DOCTOR_JSON_FIELDS(CodeFacts, is_relocatable, hides_template_stubs, definitions,
                        kernel_templates, needs, hollow_kernels, host_calls, missing_features)

CUDA_DOCTOR_JSON_FIELDS(KernelFacts, code, launched)

}  // namespace cuda_doctor
