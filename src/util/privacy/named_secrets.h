#pragma once

#include "util/privacy/private_span.h"

namespace cuda_doctor {

// The values of secret names, as commands, sources, JSON, YAML, TOML, ini and XML spell them.
std::vector<PrivateSpan> find_named_secrets(std::string_view text);

}  // namespace cuda_doctor
