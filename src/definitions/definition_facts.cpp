#include "definitions/definition_facts.h"

#include "util/json_fields.h"

namespace cuda_doctor {

// There are many, so each is a short array.
void to_json(Json& json, const SharedBody& body) {
  json = Json::array({body.symbol, body.text, body.code});
}

void from_json(const Json& json, SharedBody& body) {
  body = {json.at(0), json.at(1), json.at(2)};
}

CUDA_DOCTOR_JSON_FIELDS(SharedFunction, name, location, arch, is_vague, instances)
CUDA_DOCTOR_JSON_FIELDS(CSignature, name, location, parameters, is_defined)
CUDA_DOCTOR_JSON_FIELDS(ArchRead, kind, subject, function, arch, use, conditional, host_value,
                        device_value, sizes_a_launch)
CUDA_DOCTOR_JSON_FIELDS(DefinitionFacts, was_read, functions, signatures, arch_reads, survey,
                        has_main, compiled)

}  // namespace cuda_doctor
