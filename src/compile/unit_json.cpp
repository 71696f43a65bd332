#include "compile/unit_json.h"

#include "compile/kernel_json.h"
#include "util/json_fields.h"

namespace cuda_doctor {

// There are many members, so each is a short array.
void to_json(Json& json, const Member& member) {
  json = Json::array(
      {member.name, member.type, member.bit_offset, member.bit_size, member.is_bit_field});
  const Pointee& pointee = member.pointee;
  if (pointee.size > 0)
    json.push_back({pointee.size, pointee.element, pointee.is_floating, pointee.is_class});
}

void from_json(const Json& json, Member& member) {
  member = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4)};
  if (json.size() <= 5) return;
  const Json& pointee = json.at(5);
  member.pointee = {pointee.at(0), pointee.at(1), pointee.at(2), pointee.at(3)};
}

CUDA_DOCTOR_JSON_FIELDS(Layout, size, alignment, members)
CUDA_DOCTOR_JSON_FIELDS(CrossingType, name, spelling, location, arch, path, host, device, differs,
                        first_different_member, holds_differing_type, host_use_unseen, hazards, key,
                        is_library, is_own_parameter)
CUDA_DOCTOR_JSON_FIELDS(WindowsDifference, type, cause, fixes)
CUDA_DOCTOR_JSON_FIELDS(WindowsFacts, bits, clang_version, compared, differences)
CUDA_DOCTOR_JSON_FIELDS(HostRecord, name, location, layout, holds, points_to, key, is_library)
CUDA_DOCTOR_JSON_FIELDS(ExportedFunction, symbol, types)
CUDA_DOCTOR_JSON_FIELDS(HostFacts, records, functions, undefined_symbols)
CUDA_DOCTOR_JSON_FIELDS(CompileCommand, directory, file, arguments, environment, launcher)
CUDA_DOCTOR_JSON_FIELDS(UnitScan, outcome, output, why, timed_out, archs, kernels, types, gaps,
                        images, host_only_kernels, sources, unread_macros, fallback, host,
                        kernel_facts, definitions, windows)

}  // namespace cuda_doctor
