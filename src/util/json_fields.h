#pragma once

#include <optional>

#include "util/error.h"
#include "util/json.h"

namespace cuda_doctor::json_fields {

// A struct with `Json others` keeps there what it cannot hold, such as a later release's fields.
template <class Struct>
concept KeepsOthers = requires(Struct value) {
  value.others;
};

template <class Value>
void write(Json& json, const char* name, const Value& value) {
  json[name] = value;
}

template <class Value>
void write(Json& json, const char* name, const std::optional<Value>& value) {
  if (value) json[name] = *value;
}

template <class Value>
void assign(const Json& json, Value& value) {
  json.get_to(value);
}

template <class Value>
void assign(const Json& json, std::optional<Value>& value) {
  // Not get(): clang takes a nested struct with default members to have no default constructor.
  Value read{};
  json.get_to(read);
  value = std::move(read);
}

template <class Struct>
void start_reading(const Json& json, Struct& whole) {
  if (!json.is_object()) throw Error("expected an object, not {}", json.type_name());
  if constexpr (KeepsOthers<Struct>) whole.others = json;
}

template <class Struct, class Value>
void read(const Json& json, const char* name, Struct& whole, Value& value) {
  const auto field = json.find(name);
  if (field == json.end()) return;
  if constexpr (KeepsOthers<Struct>) {
    try {
      assign(*field, value);
      whole.others.erase(name);
    } catch (const std::exception&) {
      value = {};
    }
  } else {
    assign(*field, value);
  }
}

template <class Struct>
void finish_writing(Json& json, const Struct& whole) {
  if constexpr (KeepsOthers<Struct>) {
    for (const auto& field : whole.others.items()) json.emplace(field.key(), Json(field.value()));
  }
}

}  // namespace cuda_doctor::json_fields

#define CUDA_DOCTOR_WRITE_FIELD(field) json_fields::write(json, #field, value.field);
#define CUDA_DOCTOR_READ_FIELD(field) json_fields::read(json, #field, value, value.field);

// Defines to_json and from_json over the named members. An empty optional is not written, and a
// member that the JSON lacks keeps its default, so fields can be added to a stored format.
#define CUDA_DOCTOR_JSON_FIELDS(Type, ...)                                                 \
  void to_json(Json& json, const Type& value) {                                            \
    json = Json::object();                                                                 \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CUDA_DOCTOR_WRITE_FIELD, __VA_ARGS__))        \
    json_fields::finish_writing(json, value);                                              \
  }                                                                                        \
  void from_json(const Json& json, Type& value) { /* NOLINT(bugprone-macro-parentheses) */ \
    json_fields::start_reading(json, value);                                               \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(CUDA_DOCTOR_READ_FIELD, __VA_ARGS__))         \
  }
