#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "logs/signatures.h"

namespace cuda_doctor::logs {

// Where `pattern` is found in `text`. Its named groups join `values`, in which nothing is replaced.
std::optional<std::string_view> capture(const std::string& pattern, std::string_view text,
                                        Values& values);

// Adds what the tables give. `surroundings` is the text for those without a `from`.
void look_up(const std::vector<ValueTable>& tables, std::string_view surroundings, Values& values);

// Fills in `{name}`, `{name|default}` and `{?text that goes if its {name} is unknown}`.
// Gives nothing if a plain `{name}` is unknown.
std::optional<std::string> fill(std::string_view text, const Values& values);

}  // namespace cuda_doctor::logs
