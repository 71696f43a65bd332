#include "toolchain/clang_steps.h"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "toolchain/shell_words.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

std::string word_after(const Words& words, std::string_view option) {
  const auto found = std::ranges::find(words, option);
  return found == words.end() || found + 1 == words.end() ? "" : *(found + 1);
}

Words bare_pass(const Words& words) {
  static const std::set<std::string_view> kWithValue = {
      "-o", "-D", "-U", "-include", "-imacros", "-fcuda-include-gpubinary"};
  static const RE2 kAlone(
      "-S|-emit-(obj|llvm|llvm-bc)|-discard-value-names|--offload-new-driver|-fembed-offload-"
      "object=.*|-flto.*|-f(no-)?sanitize.*");
  Words pass;
  // The last three are `-x cuda FILE`.
  for (std::size_t at = 0; at + 3 < words.size(); ++at) {
    if (kWithValue.contains(words[at])) {
      ++at;
    } else if (!RE2::FullMatch(words[at], kAlone)) {
      pass.push_back(words[at]);
    }
  }
  return pass;
}

Words bare_assembler(Words words) {
  const auto output = std::ranges::find(words, "--output-file");
  // Its value, and then the input.
  if (words.end() - output > 2) words.erase(output, output + 3);
  return words;
}

}  // namespace

ClangSteps parse_clang_steps(std::string_view output) {
  static const RE2 kPtxImage(R"((?:profile=compute_|kind=ptx,sm=)(\w+))");
  ClangSteps steps;
  for (const std::string_view line : split_lines(output)) {
    const Words words =
        line.starts_with(" \"") ? ShellReader(line).next().value_or(Words()) : Words();
    if (words.size() < 2) continue;
    if (words[1] == "-cc1" && word_after(words, "-triple").starts_with("nvptx")) {
      steps.devices.push_back({arch_named(word_after(words, "-target-cpu")), bare_pass(words)});
      steps.images.push_back(steps.devices.back().arch.real_name());
    } else if (words[1] == "-cc1" && word_after(words, "-x") == "cuda") {
      steps.host_pass = bare_pass(words);
    } else if (!word_after(words, "--gpu-name").empty() && !steps.devices.empty()) {
      steps.devices.back().assembler = bare_assembler(words);
    }
    for (const std::string& word : words) {
      if (std::string number;
          word.starts_with("--image") && RE2::PartialMatch(word, kPtxImage, &number))
        steps.images.push_back("compute_" + number);
    }
  }
  return steps;
}

std::string clang_flag_for(const std::string& nvcc_flag) {
  if (nvcc_flag == "-rdc=true") return "-fgpu-rdc";
  if (nvcc_flag.starts_with("-gencode="))
    return "--cuda-gpu-arch=" + nvcc_flag.substr(nvcc_flag.rfind('=') + 1);
  if (nvcc_flag.starts_with("-maxrregcount=")) return "-Xcuda-ptxas " + nvcc_flag;
  return nvcc_flag;
}

}  // namespace cuda_doctor
