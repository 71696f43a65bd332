#pragma once

#include <string>
#include <vector>

#include "layout/tokens.h"

namespace cuda_doctor {

struct LibraryBody {
  Tokens tokens;         // from `{` to `}`
  std::string stand_in;  // may change all that the function's parameters point or refer to
};

// The host functions of CUB and Thrust that start their kernels. They return only a status, and
// instantiating them takes much of a compile.
std::vector<LibraryBody> dispatch_bodies(Tokens tokens);

}  // namespace cuda_doctor
