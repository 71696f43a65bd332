#include "report/scope.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "report/wording.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

std::vector<std::string> toolchain_parts(const Environment& machine) {
  std::vector<std::string> parts;
  for (const auto& toolkit : machine.toolkits.value_or(std::vector<Environment::Toolkit>())) {
    if (!toolkit.checked.value_or(false) || toolkit.problem) continue;
    parts.push_back(
        fmt::format("CUDA {} ({})", toolkit.version.value_or("?"), toolkit.nvcc.value_or("nvcc")));
  }
  for (const auto& compiler :
       machine.host_compilers.value_or(std::vector<Environment::HostCompiler>())) {
    if (compiler.name) parts.push_back(*compiler.name);
  }
  for (const auto& gpu : machine.gpus.value_or(std::vector<Environment::Gpu>())) {
    if (gpu.name && std::ranges::count(parts, *gpu.name) == 0) parts.push_back(*gpu.name);
  }
  return parts;
}

std::vector<std::string> unexamined_parts(const Report& report) {
  const bool ran_on_gpu = std::ranges::any_of(report.probes, [](const Json& row) {
    return row.is_object() && row.value("ran", Json()) == true;
  });
  std::vector<std::string> parts;
  if (report.shard) parts.emplace_back("the files of other shards");
  if (!report.summary.files && report.command == "check")
    parts.emplace_back("your code (name its files, or give -p BUILD_DIR)");
  if (report.summary.files && !report.summary.types) parts.emplace_back("layouts");
  if (report.summary.files && !report.summary.launches_decided)
    parts.emplace_back("kernels and launches");
  if (report.summary.files && !report.summary.shared_functions) parts.emplace_back("definitions");
  if (report.probes.empty()) parts.emplace_back("the toolchain's probes");
  if (!ran_on_gpu) parts.emplace_back("anything on a GPU");
  return parts;
}

}  // namespace

std::vector<std::string> scope_of_check(const Report& report) {
  std::vector<std::string> lines;
  if (const auto parts = toolchain_parts(report.environment); !parts.empty()) {
    lines.push_back(fmt::format("Toolchain: {}.", fmt::join(parts, ", ")));
  }
  if (const Environment& machine = report.environment; machine.target) {
    lines.push_back(fmt::format("Target: {}, by clang's model of MSVC ({}).", *machine.target,
                                machine.msvc_layouts_by.value_or("clang")));
  }
  if (const auto parts = unexamined_parts(report); !parts.empty()) {
    lines.push_back(fmt::format("Not examined: {}.", fmt::join(parts, "; ")));
  }
  return lines;
}

bool is_about_probe(const Finding& finding) {
  return !finding.probe_source.empty() || finding.evidence.contains("probe");
}

std::string probe_notes_in_brief(const Report& report) {
  constexpr std::ptrdiff_t kMostNames = 4;
  std::size_t count = 0;
  std::vector<std::string> probes;
  for (const Finding& finding : report.findings) {
    if (finding.severity != Severity::note || !is_about_probe(finding)) continue;
    ++count;
    const std::string probe =
        value_in_brief(finding.evidence.value("probe", Json(finding.subject)));
    if (std::ranges::count(probes, probe) == 0) probes.push_back(probe);
  }
  if (count == 0) return "";
  const auto named = std::min(std::ssize(probes), kMostNames);
  return fmt::format(
      "{} on this toolchain, from probes and not from your code: {}{}.", count_of(count, "note"),
      fmt::join(probes.begin(), probes.begin() + named, ", "),
      named < std::ssize(probes) ? fmt::format(" and {} more", std::ssize(probes) - named) : "");
}

}  // namespace cuda_doctor
