#pragma once

#include "inspect/inventory.h"
#include "inspect/machine.h"

namespace cuda_doctor::binaries {

struct EnvironmentSurvey {
  Inventory inventory;  // with one environment
  Machine machine;
};

// Reads the libraries of an environment (see read_environment), and asks this machine for what
// `question` leaves open. Throws Error.
void survey_environment(const std::string& where, const Question& question,
                        EnvironmentSurvey& survey);

}  // namespace cuda_doctor::binaries
