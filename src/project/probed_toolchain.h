#pragma once

#include <string>
#include <vector>

namespace cuda_doctor {

// What the probes should run under to stand for this project.
struct ProjectToolchain {
  std::vector<std::string> nvccs;
  std::vector<std::vector<std::string>> flag_sets;
};

}  // namespace cuda_doctor
