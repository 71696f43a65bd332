#include "compile/kernel_json.h"

#include "util/json_fields.h"

namespace cuda_doctor {

CUDA_DOCTOR_JSON_FIELDS(FaultLines, launch, in_kernel)
CUDA_DOCTOR_JSON_FIELDS(DeviceNeed, symbol, root, use, from_kernel, is_variable, lines)
CUDA_DOCTOR_JSON_FIELDS(HollowKernel, symbol, location, empty_on, traps_on, works_on, guard, lines)
CUDA_DOCTOR_JSON_FIELDS(HostCall, callee, kernel, call, lines)
CUDA_DOCTOR_JSON_FIELDS(MissingFeature, arch, complaint, needed_arch, kernel, location, lines)
CUDA_DOCTOR_JSON_FIELDS(CodeFacts, is_relocatable, hides_template_stubs, definitions,
                        kernel_templates, needs, hollow_kernels, host_calls, missing_features)

namespace ptx {
CUDA_DOCTOR_JSON_FIELDS(Dim3, x, y, z)
}

CUDA_DOCTOR_JSON_FIELDS(ArgumentValue, parameter, offset, size, value)
CUDA_DOCTOR_JSON_FIELDS(SyncPremises, block_size, block_index, grid, arguments, conditions)
CUDA_DOCTOR_JSON_FIELDS(SyncFault, kind, operation, place, calls, condition, other_place, block,
                        block_index, thread, other_thread, times, other_times, arrived, expected,
                        mask, lanes, premises)
CUDA_DOCTOR_JSON_FIELDS(SyncTally, decided, undecided)

CUDA_DOCTOR_JSON_FIELDS(HostPointer, parameter, offset, memory, name, escapes)
CUDA_DOCTOR_JSON_FIELDS(LaunchFault, kind, symbol, kernel, launch, function, in_kernel, arch,
                        fits_other_gpu, part, amount, limit, block, static_bytes, limit_was_tried,
                        is_addressed, is_public, pointer, writes)
CUDA_DOCTOR_JSON_FIELDS(BarrierFault, kernel, launch, fault)
CUDA_DOCTOR_JSON_FIELDS(HostHabits, opts_in, registers_memory, replaces_new, asks_device)
CUDA_DOCTOR_JSON_FIELDS(SharedOptIn, kernel, bytes)
CUDA_DOCTOR_JSON_FIELDS(LaunchFacts, habits, stands_alone, opt_ins, faults, barrier_faults,
                        launches, barriers)

CUDA_DOCTOR_JSON_FIELDS(KernelFacts, code, launches, launched)

}  // namespace cuda_doctor
