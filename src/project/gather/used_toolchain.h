#pragma once

#include "project/probed_toolchain.h"
#include "project/project.h"

namespace cuda_doctor {

ProjectToolchain toolchain_of(const Project& project);

}  // namespace cuda_doctor
