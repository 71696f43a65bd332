#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "logs/digest.h"

namespace cuda_doctor::logs {

// Fills the start of a buffer with UTF-8, valid or not, and returns how much; 0 at the end.
using ReadText = std::function<std::size_t(std::span<char>)>;

// One pass, in memory that does not depend on the length of the log or of its lines.
Digest scan(const ReadText& read);
Digest scan(std::string_view text);

}  // namespace cuda_doctor::logs
