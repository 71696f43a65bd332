#include "project/rules/definition_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "util/files.h"

namespace cuda_doctor {
namespace {

Location displayed(const Location& place) {
  return {display_path(place.file), place.line};
}

void word_arch_read(const ArchRead& read, Finding& finding) {
  const Fix ask_at_run_time{
      "Ask for the GPU's generation at run time, and keep __CUDA_ARCH__ inside device code.", false,
      "cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device);"};
  finding.fixes = {ask_at_run_time};
  if (read.kind == ArchRead::Kind::launch) {
    finding.message = fmt::format(
        "{} never launches {}, on any GPU: the launch depends on __CUDA_ARCH__, which host code "
        "does not have",
        read.function, read.subject);
    finding.fixes.push_back({"If the test is for nvcc, and not for a GPU, use __CUDACC__."});
  } else if (read.kind == ArchRead::Kind::statement) {
    finding.severity = Severity::warning;
    finding.message = fmt::format(
        "{} never takes its branch for {}, on any GPU: host code does not have __CUDA_ARCH__",
        read.function, read.arch);
  } else {
    if (!read.sizes_a_launch) finding.severity = Severity::warning;
    finding.message =
        fmt::format("{} is {} in the host function {} and {} on the device ({})", read.subject,
                    read.host_value, read.function, read.device_value, read.arch);
    finding.evidence["host"] = {{"value", read.host_value}};
    finding.evidence["device"] = {{"value", read.device_value}};
    finding.fixes.push_back({"Or give it one value for the host and for every architecture."});
  }
}

Finding arch_read_finding(const ArchRead& read) {
  Finding finding{Rule::kCudaArchInHostCode, Severity::error, read.subject};
  finding.location = displayed(read.use.place);
  finding.evidence = {{"function", read.function},
                      {"arch", read.arch},
                      {"conditional", displayed(read.conditional.place)}};
  finding.details = {quoted("conditional", read.conditional), quoted("host code", read.use)};
  word_arch_read(read, finding);
  return finding;
}

void judge_arch_reads(const Project& project, Findings& findings) {
  std::vector<const ArchRead*> reads;
  for (const ProjectUnit& unit : project) {
    for (const ArchRead& read : unit.scan.definitions.arch_reads) reads.push_back(&read);
  }
  std::stable_partition(reads.begin(), reads.end(),
                        [](const ArchRead* read) { return read->sizes_a_launch; });
  std::set<std::pair<Location, std::string>> said;
  for (const ArchRead* read : reads) {
    if (said.emplace(read->conditional.place, read->subject).second)
      findings.add(arch_read_finding(*read));
  }
}

Json side_of(const ProjectUnit& unit, const Location& place) {
  return {{"file", display_path(unit.command.file)}, {"location", displayed(place)}};
}

void explain_two_meanings(Finding& finding, const LayoutCause& cause,
                          const std::string& last_resort) {
  if (explain_by_flags(finding, cause)) {
    finding.fixes.back().summary += " Or change the other file's flags to match.";
  } else if (cause.conditional) {
    name_directive(finding, "conditional", *cause.conditional);
    finding.fixes.push_back({fmt::format(
        "Make it independent of the conditional at {}, or move what differs into a source file.",
        shown_place(cause.conditional->location))});
  } else {
    finding.fixes.push_back({last_resort});
  }
}

Finding body_finding(const BodyDifference& difference, const LayoutCause& cause) {
  const SharedFunction& function = *difference.function;
  const Location& other_place = difference.other_function->location;
  const std::string file = display_path(difference.unit->command.file);
  const std::string other_file = display_path(difference.other_unit->command.file);
  const bool is_shown = difference.code == BodyDifference::Code::different;
  const bool is_written_twice = !cause.conditional && cause.flags_to_add.empty() &&
                                cause.flags_to_drop.empty() && function.location != other_place;
  // One definition that a macro varies may be meant to do the same both ways.
  Finding finding{Rule::kOdrViolation,
                  is_shown && is_written_twice ? Severity::error : Severity::warning,
                  function.name};
  finding.message =
      fmt::format("{} has one {} in {} and another in {}, and the {} keeps one of them for both",
                  function.name, is_shown ? "body" : "text", file, other_file,
                  function.arch.empty() ? "linker" : "link of the device's code");
  finding.location = displayed(function.location);
  finding.evidence = {{"bodies",
                       {side_of(*difference.unit, function.location),
                        side_of(*difference.other_unit, other_place)}},
                      {"code_compared", is_shown}};
  if (!function.arch.empty()) finding.evidence["arch"] = function.arch;
  finding.details = {
      fmt::format("body:  {}, as {} compiles it", shown_place(function.location), file),
      fmt::format("body:  {}, as {} compiles it", shown_place(other_place), other_file)};
  if (!is_shown)
    finding.details.emplace_back(
        "Their code was not compared: that takes one run with both files, and one kind of "
        "compiler.");
  explain_two_meanings(finding, cause,
                       is_written_twice
                           ? "Make each static, or give them different names."
                           : "Build both files with the same macros, or make the function static.");
  return finding;
}

Finding signature_finding(const SignatureDifference& difference, const LayoutCause& cause) {
  const CSignature& defined = *difference.signature;
  const CSignature& declared = *difference.other_signature;
  Finding finding{Rule::kLayoutMismatchAcrossFiles, Severity::error, defined.name};
  finding.message = fmt::format(
      "parameter {} of the C function {} is {} in {}, which defines it, and {} in {}, which calls "
      "it",
      difference.parameter + 1, defined.name, defined.parameters[difference.parameter],
      display_path(difference.unit->command.file), declared.parameters[difference.parameter],
      display_path(difference.other_unit->command.file));
  finding.location = displayed(declared.location);
  finding.evidence = {{"parameter", difference.parameter + 1},
                      {"defined", side_of(*difference.unit, defined.location)},
                      {"declared", side_of(*difference.other_unit, declared.location)}};
  finding.details = {"defined:  " + shown_place(defined.location),
                     "declared: " + shown_place(declared.location)};
  explain_two_meanings(finding, cause, "Declare it once, in a header that both files include.");
  return finding;
}

}  // namespace

void judge_definitions(const Project& project, const DefinitionCauses& causes, Findings& findings) {
  judge_arch_reads(project, findings);
  std::vector<BodyDifference> bodies = body_differences(project);
  std::ranges::stable_sort(bodies, std::greater(),
                           [](const BodyDifference& each) { return each.code; });
  // The host's and each architecture's copy of a function show one fault.
  std::set<std::tuple<std::string, Location, Location>> said;
  for (const BodyDifference& difference : bodies) {
    const auto [first, second] =
        std::minmax(difference.function->location, difference.other_function->location);
    if (difference.code == BodyDifference::Code::same ||
        !said.emplace(difference.function->name, first, second).second)
      continue;
    findings.add(
        body_finding(difference, causes.of_body ? causes.of_body(difference) : LayoutCause()));
  }
  for (const SignatureDifference& difference : signature_differences(project))
    findings.add(signature_finding(
        difference, causes.of_signature ? causes.of_signature(difference) : LayoutCause()));
}

}  // namespace cuda_doctor
