#include "compile/source_texts.h"

#include "util/files.h"

namespace cuda_doctor {

SourceTexts read_sources(const std::vector<std::string>& paths) {
  SourceTexts texts;
  for (const std::string& path : paths) {
    std::error_code missing;
    const fs::path file = fs::canonical(path, missing);
    if (!missing) texts[file] = read_file(file);
  }
  return texts;
}

std::set<std::string> architecture_macros() {
  return {"__CUDA_ARCH__", "__CUDA_ARCH_SPECIFIC__", "__CUDA_ARCH_FAMILY_SPECIFIC__"};
}

}  // namespace cuda_doctor
