#pragma once

#include "util/privacy/private_span.h"

namespace cuda_doctor {

inline constexpr std::size_t kLongestSecret = 8192;

// The values of secret names, well-known kinds of token, credentials in addresses and headers,
// private keys, and GPU serial numbers.
std::vector<PrivateSpan> find_secrets(std::string_view text);

// The same for one argument of a command, in which a value runs to the end, spaces and all.
std::vector<PrivateSpan> find_secrets_in_argument(std::string_view previous,
                                                  std::string_view argument);

std::vector<std::string> without_secret_arguments(const std::vector<std::string>& arguments);

// Without the quotes around it, and what ends a sentence or a statement.
std::string_view without_punctuation(std::string_view value);

}  // namespace cuda_doctor
