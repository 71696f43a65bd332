#pragma once

#include <map>
#include <string>
#include <vector>

#include "toolchain/toolkit.h"

namespace cuda_doctor {

struct Gpu {
  std::string name;
  std::string arch;  // "sm_90"
};

struct Driver {
  enum class State {
    not_asked,
    absent,   // no sign of one, or no libcuda.so.1
    unknown,  // the question could not be put: see `why`
    failing,  // the library is there and does not start: see `error`
    working,
  };

  State state = State::not_asked;
  std::string why;
  int error = 0;          // a CUresult
  int cuda_version = 0;   // the newest that it supports, as 1000 * major + 10 * minor
  std::string release;    // of the kernel module: "580.65.06"
  std::vector<Gpu> gpus;  // programs run on the first
};

struct Machine {
  std::vector<Toolkit> toolkits;
  std::size_t chosen = 0;  // how many of the toolkits, from the first, are checked
  Driver driver;
  std::map<std::string, std::string> variables;  // CUDA's own, of those that are set
};

enum class GpuMode { automatic, off, require };

}  // namespace cuda_doctor
