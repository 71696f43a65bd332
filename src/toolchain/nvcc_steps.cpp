#include "toolchain/nvcc_steps.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "toolchain/shell_words.h"
#include "util/files.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

NvccStep::Kind kind_of_step(const std::vector<std::string>& arguments) {
  using Kind = NvccStep::Kind;
  const std::string program = fs::path(arguments.front()).filename();
  if (program == "cudafe++") return Kind::host_front_end;
  if (program == "cicc") return Kind::device_front_end;
  if (program == "ptxas") return Kind::assemble;
  if (program == "fatbinary") return Kind::embed;
  if (std::ranges::count(arguments, "-E") > 0) return Kind::preprocess;
  return std::ranges::count(arguments, "-c") > 0 ? Kind::host_compile : Kind::other;
}

}  // namespace

std::string NvccStep::value_of(std::string_view option) const {
  const auto found = std::find(arguments.rbegin(), arguments.rend(), option);
  return found == arguments.rend() || found == arguments.rbegin() ? "" : *(found - 1);
}

std::string NvccStep::preprocessed_input() const {
  const auto input = std::ranges::find_if(
      arguments, [](const std::string& argument) { return argument.ends_with(".ii"); });
  return input == arguments.end() ? "" : *input;
}

std::vector<const NvccStep*> NvccSteps::of_kind(NvccStep::Kind kind) const {
  std::vector<const NvccStep*> found;
  for (const NvccStep& step : steps) {
    if (step.kind == kind) found.push_back(&step);
  }
  return found;
}

NvccSteps parse_nvcc_steps(std::string_view dryrun_output, const Variables& environment) {
  static const RE2 kAssignment(R"((\w+)=(.*))", RE2::Latin1);
  NvccSteps result;
  const ShellReader::Lookup lookup = [&](const std::string& name) {
    if (result.variables.contains(name)) return result.variables[name];
    result.repeatable = false;
    return environment.contains(name) ? environment.at(name) : environment_variable(name);
  };
  for (std::string_view line : split_lines(dryrun_output)) {
    if (!line.starts_with("#$ ")) continue;
    line.remove_prefix(3);
    std::string name;
    std::string value;
    if (RE2::FullMatch({line.data(), line.size()}, kAssignment, &name, &value)) {
      result.variables[name] = value;
      continue;
    }
    ShellReader reader(line, lookup);
    const std::optional<Words> words = reader.next();
    if (!words || reader.next() || reader.needs_shell())
      result.replayable = result.repeatable = false;
    if (words) result.steps.push_back({kind_of_step(*words), *words});
  }
  return result;
}

std::vector<std::string> embedded_images(const NvccSteps& steps) {
  static const RE2 kImage(R"(^--image3=kind=(\w+),sm=(\w+))", RE2::Latin1);
  std::vector<std::string> images;
  for (const NvccStep* step : steps.of_kind(NvccStep::Kind::embed)) {
    for (const std::string& argument : step->arguments) {
      std::string kind;
      std::string number;
      if (!RE2::PartialMatch(argument, kImage, &kind, &number)) continue;
      images.push_back(fmt::format("{}_{}", kind == "elf" ? "sm" : "compute", number));
    }
  }
  return images;
}

}  // namespace cuda_doctor
