#pragma once

#include "toolchain/invocation.h"

namespace cuda_doctor {

enum class Language {
  c,
  cxx,
  cxx_module,
  cuda,
  hip,
  other,  // objects, assembly, Fortran: nothing that shares a type with a kernel
  unknown,
};

Language language_by_suffix(const fs::path& file);

// What the compiler takes `file` for, with `-x` counted.
Language language_of(const Invocation& invocation, const fs::path& file);

}  // namespace cuda_doctor
