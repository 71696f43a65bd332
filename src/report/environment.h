#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "util/json.h"

namespace cuda_doctor {

// The machine that a report was made on. A saved report may lack any field, or have more.
struct Environment {
  template <class Value>
  using Maybe = std::optional<Value>;

  struct Toolkit {
    Maybe<std::string> version;
    Maybe<std::string> nvcc;
    Maybe<bool> checked;
    Maybe<std::string> default_host_compiler;
    Maybe<std::vector<std::string>> found_by;
    Maybe<std::string> problem;
    Json others = Json::object();
  };
  struct HostCompiler {
    Maybe<std::string> name;
    Maybe<std::string> path;
    Maybe<std::string> glibc;
    Json others = Json::object();
  };
  struct Driver {
    Maybe<std::string> state;
    Maybe<std::string> version;
    Maybe<std::string> cuda;
    Json others = Json::object();
  };
  struct Gpu {
    Maybe<std::string> name;
    Maybe<std::string> arch;
    Json others = Json::object();
  };

  Maybe<std::string> plain_nvcc;  // why nvcc's steps were not replayed
  Maybe<std::string> os;
  Maybe<std::vector<Toolkit>> toolkits;
  Maybe<std::vector<HostCompiler>> host_compilers;
  Maybe<Driver> driver;
  Maybe<std::vector<Gpu>> gpus;
  Maybe<std::map<std::string, std::string>> variables;
  Maybe<std::string> msvc_layouts_by;
  Maybe<std::string> target;  // of `--target`, if there was a clang for it
  Json others = Json::object();
};

void to_json(Json& json, const Environment& environment);
void from_json(const Json& json, Environment& environment);

}  // namespace cuda_doctor
