#include "model/unit_json.h"

namespace cuda_doctor {

// There are many members, so each is a short array.
void to_json(Json& json, const Member& member) {
  json = Json::array(
      {member.name, member.type, member.bit_offset, member.bit_size, member.is_bit_field});
}

void from_json(const Json& json, Member& member) {
  member = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4)};
}

// clang-format off
#define CUDA_DOCTOR_STORED_FIELDS(Type, ...)                                       \
  void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {               \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))       \
  }                                                                                \
  void from_json(const Json& json, Type& value) { /* NOLINT(bugprone-macro-parentheses) */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CUDA_DOCTOR_READ_IF_THERE, __VA_ARGS__)) \
  }
#define CUDA_DOCTOR_READ_IF_THERE(field) if (json.contains(#field)) json[#field].get_to(value.field);
// clang-format on

CUDA_DOCTOR_STORED_FIELDS(Layout, size, alignment, members)
CUDA_DOCTOR_STORED_FIELDS(CrossingType, name, spelling, location, arch, path, host, device, differs,
                          first_different_member, holds_differing_type, host_use_unseen, hazards)
CUDA_DOCTOR_STORED_FIELDS(HostRecord, name, location, layout, holds, points_to)
CUDA_DOCTOR_STORED_FIELDS(ExportedFunction, symbol, types)
CUDA_DOCTOR_STORED_FIELDS(HostFacts, records, functions, undefined_symbols)
CUDA_DOCTOR_STORED_FIELDS(CompileCommand, directory, file, arguments)
CUDA_DOCTOR_STORED_FIELDS(UnitScan, outcome, output, why, archs, kernels, types, gaps, images,
                          host_only_kernels, sources, unread_macros, fallback, host)

CUDA_DOCTOR_STORED_FIELDS(ProjectUnit, command, target, is_cuda, through_nvcc, flags, scan)

}  // namespace cuda_doctor
