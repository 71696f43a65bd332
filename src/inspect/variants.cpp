#include "inspect/variants.h"

#include <re2/re2.h>

namespace cuda_doctor::binaries {

std::string variant_pattern(const std::string& path) {
  static const RE2 kNumber(R"(\d+(?:[._]\d+)*[af]?)", RE2::Latin1);
  std::string pattern = path;
  RE2::GlobalReplace(&pattern, kNumber, "*");
  return pattern;
}

bool names_cuda_version(const std::string& path) {
  static const RE2 kVersion(R"((?i)(?:!|-packages)/(?:.*[^a-z])?cu(?:da)?[-_]?1\d)", RE2::Latin1);
  return RE2::PartialMatch(path, kVersion);
}

}  // namespace cuda_doctor::binaries
