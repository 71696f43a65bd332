#pragma once

#include <string>

#include "exec/inputs.h"

namespace cuda_doctor {

enum class ProgramKind { unknown, gcc, clang, nvcc, toolkit_step };

// Notes for the cache which program `name` stands for on `search_path`, and what a wrapper in its
// place reads. A wrapper that is more than a few plain lines of shell may read anything: then the
// kind is unknown, and the result is not to be stored.
ProgramKind note_program(const std::string& name, const std::string& search_path, Inputs& inputs);

}  // namespace cuda_doctor
