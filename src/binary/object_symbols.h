#pragma once

#include <set>
#include <string>

#include "util/files.h"

namespace cuda_doctor {

struct ObjectSymbols {
  std::set<std::string> defined;  // strongly: not inline functions or templates
  std::set<std::string> undefined;
};

// Of an object that the host compiler has just written, gcc's slim LTO objects included.
ObjectSymbols read_object_symbols(const fs::path& object);

}  // namespace cuda_doctor
