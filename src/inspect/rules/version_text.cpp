#include "inspect/rules/version_text.h"

#include <charconv>

namespace cuda_doctor::binaries {

std::vector<int> version_numbers(std::string_view version) {
  std::vector<int> numbers;
  for (int number = 0;; version.remove_prefix(1)) {
    const auto [end, failure] =
        std::from_chars(version.data(), version.data() + version.size(), number);
    if (failure != std::errc()) return numbers;
    numbers.push_back(number);
    version.remove_prefix(end - version.data());
    if (!version.starts_with('.')) return numbers;
  }
}

std::vector<int> minor_release(std::string_view version) {
  std::vector<int> numbers = version_numbers(version);
  if (!numbers.empty()) numbers.resize(2);
  return numbers;
}

}  // namespace cuda_doctor::binaries
