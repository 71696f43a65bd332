#pragma once

#include <functional>
#include <optional>
#include <string>

#include "layout/layout.h"

namespace cuda_doctor {

// Nothing if the two agree; otherwise the first member that moves, or "" if only the sizes differ.
// A member that only one side has moves nothing by itself. One that only changes its width counts
// where `width_matters`.
std::optional<std::string> first_difference(
    const Layout& left, const Layout& right,
    const std::function<bool(const Member&)>& width_matters = [](const Member& /*member*/) {
      return true;
    });

}  // namespace cuda_doctor
