#pragma once

#include <string>
#include <vector>

namespace cuda_doctor {

// `arguments` is without the program's name. Returns the exit code.
int run_app(std::vector<std::string> arguments);

}  // namespace cuda_doctor
