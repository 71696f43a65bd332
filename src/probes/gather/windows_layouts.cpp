#include "probes/gather/windows_layouts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "exec/jobs.h"
#include "layout/windows/record_dump.h"
#include "toolchain/program_inputs.h"
#include "toolchain/program_search.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

// In pairs, as they are compared.
constexpr std::array<std::pair<int, Abi>, 4> kWindowsTargets = {
    {{32, Abi::msvc}, {32, Abi::windows_device}, {64, Abi::msvc}, {64, Abi::windows_device}}};

// For each probe and target in turn: what clang printed, and whether it succeeded.
Json dump_layouts(const std::string& clang, const Workbench::Probes& probes, Workbench& bench,
                  Inputs& inputs) {
  note_program(clang, environment_variable("PATH"), inputs);
  std::vector<ProcessResult> results(probes.size() * kWindowsTargets.size());
  run_jobs(results.size(), bench.context().jobs, "Windows layouts", [&](std::size_t i) {
    const auto [bits, abi] = kWindowsTargets[i % kWindowsTargets.size()];
    results[i] = bench.run_tool(
        record_dump_command(clang, abi, bits,
                            {"-I", bench.folder() / "include",
                             bench.folder() / probes[i / kWindowsTargets.size()]->file}));
  });
  Json dumps = Json::array();
  for (const ProcessResult& result : results) {
    inputs.repeatable = inputs.repeatable && result.succeeded();
    const std::string failure =
        fmt::format("clang {}\n{}", result.describe_end(), abbreviate(result.output, 600));
    dumps.push_back(
        {{"ok", result.succeeded()}, {"text", result.succeeded() ? result.output : failure}});
  }
  return dumps;
}

void pair_layouts(const Probe& probe, int bits, const Json& msvc, const Json& device,
                  WindowsLayouts& layouts) {
  if (!msvc["ok"] || !device["ok"]) {
    const NotChecked gap{"MSVC's layouts for probe " + probe.name,
                         (msvc["ok"] ? device : msvc)["text"]};
    if (layouts.gaps.empty() || layouts.gaps.back().what != gap.what) layouts.gaps.push_back(gap);
    return;
  }
  const auto on_device = read_record_layouts(device["text"].get<std::string>());
  for (const auto& on_host : read_record_layouts(msvc["text"].get<std::string>())) {
    const auto same =
        std::ranges::find(on_device, on_host.first, &std::pair<std::string, Layout>::first);
    if (same == on_device.end()) continue;
    layouts.types.push_back({&probe, on_host.first, bits, on_host.second, same->second});
  }
}

}  // namespace

WindowsLayouts lay_out_for_windows(const std::vector<Probe>& probes, Workbench& bench) {
  WindowsLayouts layouts{.clang = find_clang()};
  if (layouts.clang.empty()) return layouts;
  for (const bool built_in : {true, false}) {
    Workbench::Probes chosen;
    for (const Probe& probe : probes) {
      if (probe.msvc && probe.built_in == built_in) chosen.push_back(&probe);
    }
    if (chosen.empty()) continue;
    const auto dump = [&](Inputs& inputs) {
      inputs.repeatable = built_in;  // what a user's probe includes is not known here
      return dump_layouts(layouts.clang, chosen, bench, inputs);
    };
    const Json dumps =
        bench.context().cache.remember({"Windows layouts", layouts.clang, built_in}, dump);
    for (std::size_t i = 0; i < dumps.size(); i += 2) {
      pair_layouts(*chosen[i / kWindowsTargets.size()],
                   kWindowsTargets[i % kWindowsTargets.size()].first, dumps[i], dumps[i + 1],
                   layouts);
    }
  }
  return layouts;
}

}  // namespace cuda_doctor
