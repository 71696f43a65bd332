#pragma once

#include <set>
#include <string>
#include <string_view>

namespace cuda_doctor {

inline constexpr std::string_view kRedacted = "<redacted>";

// API_KEY and dbPassword are; KEY_SIZE and MAX_TOKENS are not.
bool is_secret_name(std::string_view name);

// Removes the values of secret names, well-known kinds of token, passwords in addresses and GPU
// serial numbers. Values long enough to be recognised where they stand alone go to `removed`.
std::string remove_secrets(std::string text, std::set<std::string>& removed);

// The same for one argument of a command, whose value runs to its end, spaces and all.
std::string remove_secret_argument(std::string argument, std::set<std::string>& removed);

}  // namespace cuda_doctor
