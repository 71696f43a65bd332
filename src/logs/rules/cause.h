#pragma once

#include "logs/digest.h"

// Which of a log's events brought on the rest. Each function gives null if there is none.
namespace cuda_doctor::logs {

// A program that prints so much more has not stopped.
inline constexpr int kLinesOfCarryingOn = 50;

const Event* root_cause(const Digest& digest);

const Event* first_unknown_build_error(const Digest& digest);

// A program that reached the GPU got over whatever it lacked when it started.
bool was_survived(const Event& earlier, const Event& later);

}  // namespace cuda_doctor::logs
