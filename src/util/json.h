#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace cuda_doctor {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8, as compilers may print, become U+FFFD.
std::string dump_json(const Json& value, int indent = -1);

}  // namespace cuda_doctor
