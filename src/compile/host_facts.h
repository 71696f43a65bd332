#pragma once

#include <map>
#include <string>

#include "binary/type_graph.h"
#include "compile/unit_scan.h"
#include "util/files.h"

namespace cuda_doctor {

// Gives one file one name, however a compiler spelled it.
class RealPaths {
 public:
  explicit RealPaths(fs::path directory) : directory_(std::move(directory)) {}

  std::string of(const std::string& spelled);

 private:
  fs::path directory_;
  std::map<std::string, std::string> known_;
};

// The classes and functions of a host object that another file could share.
HostFacts host_facts_of(const HostTypes& types, const fs::path& object, RealPaths& paths);

}  // namespace cuda_doctor
