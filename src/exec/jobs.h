#pragma once

#include <cstddef>
#include <functional>
#include <string_view>

namespace cuda_doctor {

// The cores that this process may use.
unsigned available_cores();

// Calls `job(0)` to `job(count - 1)`, starting them in that order, at most `workers` at a time and
// fewer while memory is short. With a `label`, long work shows a progress bar on a terminal.
// The first exception stops new jobs and is thrown again here.
void run_jobs(std::size_t count, unsigned workers, std::string_view label,
              const std::function<void(std::size_t)>& job);

}  // namespace cuda_doctor
