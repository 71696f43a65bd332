#include "probes/gather/windows_layouts.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>

#include "exec/jobs.h"
#include "toolchain/program_inputs.h"
#include "toolchain/program_search.h"
#include "util/text.h"

namespace cuda_doctor {
namespace {

struct WindowsTarget {
  int bits;
  const char* triple;
};

// In pairs. MinGW has Windows' scalar types under the Itanium rules, as device code does.
constexpr std::array<WindowsTarget, 4> kWindowsTargets = {{{32, "i686-pc-windows-msvc"},
                                                           {32, "i686-pc-windows-gnu"},
                                                           {64, "x86_64-pc-windows-msvc"},
                                                           {64, "x86_64-pc-windows-gnu"}}};

std::string installed_clang() {
  for (const fs::path& path : search_for_host_compilers()) {
    if (contains(path.filename().string(), "clang")) return path;
  }
  return find_program("clang").value_or("");
}

// For each probe and target in turn: what clang printed, and whether it succeeded.
Json dump_layouts(const std::string& clang, const Workbench::Probes& probes, Workbench& bench,
                  Inputs& inputs) {
  note_program(clang, environment_variable("PATH"), inputs);
  std::vector<ProcessResult> results(probes.size() * kWindowsTargets.size());
  run_jobs(results.size(), bench.context().jobs, "Windows layouts", [&](std::size_t i) {
    results[i] = bench.run_tool(
        {clang, fmt::format("--target={}", kWindowsTargets[i % kWindowsTargets.size()].triple),
         "-x", "c++", "-std=c++17", "-w", "-fsyntax-only", "-Xclang", "-fdump-record-layouts", "-I",
         bench.folder() / "include", bench.folder() / probes[i / kWindowsTargets.size()]->file});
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

std::vector<std::pair<std::string, Layout>> read_record_layouts(std::string_view dump) {
  static const RE2 kEntry(R"( *(\d+)(:\d*-\d*)? \| ( *)(.*?)(?: \(empty\))?)", RE2::Latin1);
  static const RE2 kSize(R"(\| \[sizeof=(\d{1,15}),.* align=(\d{1,15}))");
  static const RE2 kFirstBit(R"(:(\d)-)");
  std::vector<std::pair<std::string, Layout>> records;
  std::size_t member_depth = 0;  // of the member whose own members are being passed over
  for (const std::string_view view : split_lines(dump)) {
    const std::string line(view);
    std::uint32_t offset = 0;
    std::string bits;
    std::string indent;
    std::string text;
    if (!RE2::FullMatch(line, kEntry, &offset, &bits, &indent, &text)) {
      if (records.empty()) continue;
      RE2::PartialMatch(line, kSize, &records.back().second.size, &records.back().second.alignment);
    } else if (indent.empty()) {
      records.emplace_back(text.substr(text.find(' ') + 1), Layout());
      member_depth = 0;
    } else if (!records.empty() && (member_depth == 0 || indent.size() <= member_depth)) {
      // Bases and table pointers end in a bracket, and what has no name ends in a space.
      const bool is_member = !text.ends_with(')') && !text.ends_with(' ');
      member_depth = is_member ? indent.size() : 0;
      if (!is_member) continue;
      int first_bit = 0;
      RE2::PartialMatch(bits, kFirstBit, &first_bit);
      const std::size_t space = text.rfind(' ');
      records.back().second.members.push_back({text.substr(space + 1), text.substr(0, space),
                                               std::int64_t{offset} * 8 + first_bit, 0,
                                               !bits.empty()});
    }
  }
  return records;
}

WindowsLayouts lay_out_for_windows(const std::vector<Probe>& probes, Workbench& bench) {
  WindowsLayouts layouts{.clang = installed_clang()};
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
                   kWindowsTargets[i % kWindowsTargets.size()].bits, dumps[i], dumps[i + 1],
                   layouts);
    }
  }
  return layouts;
}

}  // namespace cuda_doctor
