#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace cuda_doctor {

// A failure whose message is written for the user. Left uncaught, it ends the run with exit code 2.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

}  // namespace cuda_doctor
