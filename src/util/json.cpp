#include "util/json.h"

namespace cuda_doctor {

std::string dump_json(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace cuda_doctor
