#include "watch/gather/product_json.h"

#include "compile/unit_json.h"
#include "util/json_fields.h"

namespace cuda_doctor::watch {

void to_json(Json& json, const Compile& compile) {
  json = {{"command", compile.entry.command}, {"facts", compile.facts}};
}

void from_json(const Json& json, Compile& compile) {
  compile = {describe_command(json.at("command")), json.at("facts")};
}

CUDA_DOCTOR_JSON_FIELDS(Product, path, is_linked, compiles, inputs, build, facts)

}  // namespace cuda_doctor::watch
