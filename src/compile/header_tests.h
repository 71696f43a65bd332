#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuda_doctor {

// The files that a source looks for with `__has_include`, and may then never read.
struct HeaderTests {
  std::vector<std::string> names;
  bool are_all_named = true;  // false if a macro makes a name, or `#embed` reads a file
};

HeaderTests header_tests_in(std::string_view source);

// Read once in a run.
const HeaderTests& header_tests_in_file(const std::string& file);

}  // namespace cuda_doctor
