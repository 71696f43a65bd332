#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "logs/digest.h"

namespace cuda_doctor::logs {

// Fills the start of a buffer with UTF-8, valid or not, and returns how much; 0 at the end.
using ReadText = std::function<std::size_t(std::span<char>)>;

enum class Detail {
  first_of_each,  // a few messages of each sort, which is enough to find the root cause
  every_error,    // for the output of one compile
};

// One pass, in memory that does not depend on the length of the log or of its lines.
Digest scan(const ReadText& read, Detail detail = Detail::first_of_each);
Digest scan(std::string_view text, Detail detail = Detail::first_of_each);

}  // namespace cuda_doctor::logs
