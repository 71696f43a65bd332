#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "finding/rule_id.h"
#include "util/files.h"

namespace cuda_doctor {

// A `.cuda-doctor.toml`. An empty field was not set.
struct Configuration {
  std::vector<RuleId> ignore;
  fs::path baseline;
  std::string fail_on;
};

const std::vector<std::string>& fail_on_names();

// The nearest one at or above `folder`, within its repository.
std::optional<fs::path> find_configuration(fs::path folder);

// `file` names it in messages, and its paths start there. Throws Error.
Configuration parse_configuration(std::string_view text, const fs::path& file);

}  // namespace cuda_doctor
